# The first release has no setting for a proxy or a private CA, so each library is told by itself. Its images get names
# of their own, and leave today's alone.
x-role: &role
  environment:
    HTTPS_PROXY:
    GIT_SSL_CAINFO: /run/secrets/company
    REQUESTS_CA_BUNDLE: /run/secrets/company
    SSL_CERT_FILE: /run/secrets/company
  secrets: [company]

services:
  migrate: { <<: *role, image: superagent-compose-test-earlier-migrate }
  web: { <<: *role, image: superagent-compose-test-earlier-web }
  worker: { <<: *role, image: superagent-compose-test-earlier-worker }
  executor: { <<: *role, image: superagent-compose-test-earlier-executor }
  scheduler: { <<: *role, image: superagent-compose-test-earlier-scheduler }
  feishu: { <<: *role, image: superagent-compose-test-earlier-feishu }

secrets:
  company:
    environment: COMPANY_CA
