# Needs a .env: see .env.example and docs/guides/first-pull-request.md. Ubuntu 24.04 needs one more step, which is there.
name: superagent

# A variable without a value is passed on only if it is set.
x-proxy: &proxy
  HTTP_PROXY:
  HTTPS_PROXY:
  ALL_PROXY:
  NO_PROXY:
  http_proxy:
  https_proxy:
  all_proxy:
  no_proxy:

x-build: &build
  context: .
  args: *proxy
  secrets: [ca]

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  mem_limit: 2g
  pids_limit: 1024
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "5" }

x-role: &role
  <<: *container
  build: { <<: *build, target: service }
  init: true
  cap_drop: [ALL]
  secrets: [ca]
  environment:
    <<: *proxy
    SUPERAGENT_CA_FILE: /run/secrets/ca
    SUPERAGENT_SECRET_KEY: ${SUPERAGENT_SECRET_KEY:?copy .env.example to .env and fill it in}
    DATABASE_URL: postgresql://superagent@postgres/superagent
    REDIS_URL: redis://redis:6379/0
    # Outside the addresses, so that the passwords need no percent-encoding.
    PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?copy .env.example to .env and fill it in}
    SUPERAGENT_REDIS_PASSWORD: &redis-password ${REDIS_PASSWORD:-${POSTGRES_PASSWORD}}
    SUPERAGENT_URL:
    SUPERAGENT_PREVIEW_URL:
    SUPERAGENT_MODEL:
    ANTHROPIC_API_KEY:
    AWS_BEARER_TOKEN_BEDROCK:
    AWS_REGION:
    AZURE_OPENAI_API_KEY:
    AZURE_OPENAI_ENDPOINT:
    DASHSCOPE_API_KEY:
    DEEPSEEK_API_KEY:
    GOOGLE_API_KEY:
    MOONSHOTAI_API_KEY:
    OLLAMA_BASE_URL:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    OPENROUTER_API_KEY:
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-timing: &timing
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  migrate:
    <<: *role
    command: superagent migrate --no-input
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *role
    command: superagent web --host 0.0.0.0
    ports:
      - ${SUPERAGENT_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *timing
      # Not /readyz: webhooks are stored, and must be let through, while other roles are down.
      # Unlike urllib, http.client reads no proxy variable.
      test:
        - CMD
        - python3
        - -c
        - &ask-web |
          import http.client, sys
          web = http.client.HTTPConnection(sys.argv[1], 8000)
          web.request("GET", sys.argv[2], headers={"Host": "localhost"})
          sys.exit(web.getresponse().status != 200)
        - 127.0.0.1
        - /healthz

  worker:
    <<: *role
    command: superagent worker
    # The worker pushes the commits that the executor keeps here.
    volumes: &work
      - work:/var/lib/superagent/work

  executor:
    <<: *role
    build:
      <<: *build
      target: executor
      args:
        <<: *proxy
        EXECUTOR_PACKAGES: ${EXECUTOR_PACKAGES:-}
    command: superagent executor
    volumes: *work
    # For all of its sandboxes together. The kernel kills their commands before the executor itself.
    mem_limit: ${EXECUTOR_MEMORY:-8g}
    pids_limit: 10240
    # bubblewrap makes a user namespace, and mounts file systems and a /proc in it, which Docker's defaults forbid.
    security_opt:
      - no-new-privileges:true
      - seccomp=./deploy/seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    healthcheck:
      test: [CMD, superagent, check-sandbox]
      interval: 30s
      timeout: 30s
      retries: 2
      start_period: 10s

  scheduler:
    <<: *role
    command: superagent scheduler
    healthcheck:
      <<: *timing
      # Passes while the scheduler's messages reach a worker and an executor, so it stands for all three.
      test: [CMD, python3, -c, *ask-web, web, /readyz]

  # Opens a connection, and loads Feishu's SDK, only for a Source with transport = "websocket".
  feishu:
    <<: *role
    command: superagent feishu

  postgres:
    <<: *container
    image: postgres:17
    # Each thread of a role keeps a connection, so the default of 100 is too few for several executors.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: superagent
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *timing
      # Over TCP, because the server that initialises a new volume answers on the socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=superagent]

  redis:
    <<: *container
    image: redis:7
    # Pending work is in the database, so Redis keeps nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, *redis-password]
    environment:
      REDISCLI_AUTH: *redis-password
    # The image would make an anonymous volume here.
    tmpfs: [/data]
    healthcheck:
      <<: *timing
      test: [CMD, redis-cli, -e, ping]

secrets:
  ca:
    file: ${SUPERAGENT_CA_FILE:-/dev/null}

volumes:
  database:
  work:
