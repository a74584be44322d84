"""Which configured values are secrets. Every credential here is made up."""

import string

from superagent.config.secret_patterns import secret_parts
from tests.support.executor.credentials import key, made_up

ORDINARY = {
    "api_key": "placeholder not-needed sk-no-key-required lm-studio ollama EMPTY dummy-key irrelevant "
    "YOUR_API_KEY_HERE sk-xxxxxxxx no-key-needed local-model not_required token-abc123 not-applicable local-only "
    "anything whatever unnecessary <your-key>",
    "POSTGRES_PASSWORD": "postgres password changeme development change-me minioadmin password123 ${DB_PASSWORD}",
    "NODE_ENV": "production development preproduction continuous-integration-test",
    "NODE_OPTIONS": "--max-old-space-size=4096 --openssl-legacy-provider",
    "MAVEN_OPTS": "-Xmx2048m -XX:+UseG1GC -Dmaven.repo.local=/opt/m2 -DskipTests=true",
    "NPM_USER": "acme-deploy-bot deploy@example.com __token__ gitlab-ci-token jsmith2024",
    "AWS_REGION": "ap-southeast-1 us-east-1",
    "BUNDLE_WITHOUT": "development:test",
    "PYTHONPATH": "src:tests $HOME/lib:${PYTHONPATH}",
    "BASE_IMAGE": "node:latest python3-slim",
    "NPM_SCRIPT": "build:prod",
    "PYTHONWARNINGS": "ignore::DeprecationWarning",
    "DEBUG": "express:*",
    "PASSENGER_APP_ENV": "integration",
    "BYPASS_CACHE": "dependencies",
    "KEYBOARD": "international",
    "GIT_AUTHOR": "Margaret",
    "SECRETS_BACKEND": "environment",
    "AUTH_PROVIDER": "github-app access-token",
    "AUTH_SCOPE": "read:packages",
    "TOKEN_URL": "https://auth.example.com/oauth2/token",
    "MAX_TOKENS": "10000000",
    "QT_QPA_PLATFORM": "offscreen",
    "DB_ENGINE": "postgres15",
    "CC": "x86_64-linux-gnu-gcc aarch64-linux-gnu-g++",
    "CFLAGS": "-pedantic-errors",
    "NO_PROXY": "localhost,*.internal db.internal:5432",
    "DJANGO_SETTINGS_MODULE": "shop.settings.test",
    "GOOGLE_APPLICATION_CREDENTIALS": "/etc/google/key.json",
    "TOKEN_FILE": "/run/secrets/npm_token",
    "ANYTHING": "localhost en_US.UTF-8 3.11.4-slim v20.11.1 Europe/Berlin db.internal:5432 127.0.0.1:8080 frontend "
    "/usr/lib/jvm/java-17-openjdk-amd64 https://packages.example.com/simple/ --no-audit noninteractive "
    "postgres://postgres:postgres@localhost/test root:root@tcp(db:3306)/shop jdbc:oracle:thin:@db:1521/shop "
    "https://packages.example.com:8443/@acme/ actions/checkout@v4 git@example.com:acme/shop.git postgres15",
}
SECRET = {
    "NPM_TOKEN": "hunter2-correct-horse s3cret-deploy-token a-test-token the-password supersecret 20261231 "
    "secret-token",
    "api_key": "the-models-key from-the-environment correcthorsebatterystaple sk-test-4f9a8b7c "
    "sk-local-secret-key-12345 sk-mock-api-key-123456",
    "webhook_secret": "my-secret",
    "DB_PASSWORD": "swordfish Summer2024 correct-horse 密码是八个汉字啊 Admin_123456 Prod.1234 my-production-password",
    "ADMIN_PASSWORD_TEST_USER": "xK9#mQ2$vL7! swordfish",
    **dict.fromkeys(["PGPASSWORD", "SSHPASS", "npmAuthToken", "APIKEY", "API_KEYS", "TOKEN2", "GH_PAT"], "swordfish"),
    "SECRET_NAME": "xK9#mQ2$vL7! Summer2024",
    "PASSWORD_DB": "correct-horse",
    "PROXY_USER": "alice:swordfish",
    "MAVEN_OPTS": "-Dhttp.proxyPassword=swordfish",
    "ANYTHING": "hunter2-correct-horse s3cret-deploy-token index-key Tr0ub4dor&3 hunter2024 xK9#mQ2$vL7! Admin@123 "
    "aB3x-9Kq2-Zp7w 7G2K-9QW3-ZP7W open!sesame canary-for-prepare "
    "https://hooks.example.com/services/T0/B0/x7Kq2LmP9vRt https://example.com/?token=open-sesame",
}


def cases(table):
    return [(name, value) for name, values in table.items() for value in values.split()]


def test_ordinary_value_is_no_secret():
    assert [(name, value) for name, value in cases(ORDINARY) if secret_parts(value, f"table.{name}")] == []


def test_anything_else_is_a_secret():
    assert [(name, value) for name, value in cases(SECRET) if value not in secret_parts(value, f"table.{name}")] == []


def test_random_value_is_a_secret_under_any_name():
    alphabets = [
        string.ascii_letters + string.digits + "/+",
        string.ascii_letters,
        string.ascii_lowercase,
        "0123abcdef",
    ]
    values = [made_up(32, alphabet) for alphabet in alphabets for _ in range(100)]
    assert [value for value in values for name in ("TOKEN", "OTHER", "USER") if not secret_parts(value, name)] == []
    short = [made_up(length, string.ascii_lowercase) for length in range(8, 13) for _ in range(100)]
    assert [value for value in short if not secret_parts(value, "NPM_TOKEN")] == []


def test_credential_inside_a_value_is_a_secret_by_itself():
    for value, inside in [
        ("https://team:p%40ss-phrase@packages.example.com/simple/", {"p%40ss-phrase", "p@ss-phrase"}),
        ("https://team:hunter2@packages.example.com/", {"team:hunter2@"}),
        ("https://x7Kq2LmP9vRt:x-oauth-basic@example.com/", {"x7Kq2LmP9vRt"}),
        ("app:xK9#mQ2$vL7!@tcp(db:3306)/shop", {"xK9#mQ2$vL7!"}),
        ("app:swordfish@db/shop", {"swordfish"}),
        ("postgres://app:xK9/mQ2vL@db/shop", {"xK9/mQ2vL"}),
        ("jdbc:oracle:thin:scott/Tiger2024@db:1521/shop", {"Tiger2024"}),
        ("scott/swordfish@//db/shop", {"swordfish"}),
        ("Server=db;Uid=app;Pwd=swordfish;", {"swordfish"}),
        ("-uroot -pSummer2024", {"Summer2024"}),
        ("-u root -pswordfish", {"swordfish"}),
        ("--silent -u alice:swordfish", {"swordfish"}),
        ("https://x.example/hook?code=aB3x-9Kq2-Zp7w", {"aB3x-9Kq2-Zp7w"}),
        ("--quiet --password swordfish", {"swordfish"}),
        ("Authorization: Bearer x7Kq2LmP9vRt", {"x7Kq2LmP9vRt"}),
        ('{"type": "service_account", "client_secret": "open sesame"}', {"open sesame"}),
    ]:
        assert secret_parts(value, "OPTIONS") >= {value, *inside}
    assert secret_parts(pem := key("PGP PRIVATE KEY BLOCK"), "KEY") == {pem}
