# Needs a .env: see .env.example and docs/guides/first-pull-request.md.
name: superagent

x-role: &role
  build: { context: ., target: service }
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    SUPERAGENT_SECRET_KEY: ${SUPERAGENT_SECRET_KEY:?copy .env.example to .env and fill it in}
    DATABASE_URL: postgresql://superagent@postgres/superagent
    # Outside the address, so that the password needs no percent-encoding.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?copy .env.example to .env and fill it in}
    REDIS_URL: redis://redis:6379/0
    # Passed on only if they are set.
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
      test:
        - CMD
        - python3
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz")

  worker:
    <<: *role
    command: superagent worker
    # The worker pushes the commits that the executor keeps here.
    volumes: &work
      - work:/var/lib/superagent/work

  executor:
    <<: *role
    build:
      context: .
      target: executor
      args:
        EXECUTOR_PACKAGES: ${EXECUTOR_PACKAGES:-}
    command: superagent executor
    volumes: *work
    # bubblewrap makes a user namespace and mounts a /proc of its own, which Docker's defaults forbid.
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined

  scheduler:
    <<: *role
    command: superagent scheduler
    healthcheck:
      <<: *timing
      # Passes while the scheduler's messages reach a worker and an executor, so it stands for all three.
      # With SUPERAGENT_URL set, the web role does not answer to the name "web".
      test:
        - CMD
        - python3
        - -c
        - >-
          from urllib.request import Request, urlopen;
          urlopen(Request("http://web:8000/readyz", headers={"Host": "localhost"}))

  # Opens a connection, and loads Feishu's SDK, only for a Source with transport = "websocket".
  feishu:
    <<: *role
    command: superagent feishu

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Each thread of a role keeps a connection, so the default of 100 is too few for several executors.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: superagent
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *timing
      # Over TCP, because the server that initialises a new volume answers on the socket too.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=superagent]

  redis:
    image: redis:7
    restart: unless-stopped
    # Pending work is in the database, so Redis keeps nothing on disk.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      <<: *timing
      test: [CMD, redis-cli, ping]

volumes:
  database:
  work:
