"""Which configured values are secrets. Every credential here is made up."""

import string

from superagent.config.secret_patterns import secret_parts
from tests.support.executor.credentials import key, made_up

ORDINARY = {
    "api_key": "placeholder not-needed sk-no-key-required lm-studio ollama EMPTY dummy-key irrelevant "
    "YOUR_API_KEY_HERE sk-xxxxxxxx sk-12345678 no-key-needed local-model not_required token-abc123",
    "POSTGRES_PASSWORD": "postgres password changeme development change-me minioadmin password123 ${DB_PASSWORD}",
    "NODE_ENV": "production development preproduction continuous-integration-test",
    "NODE_OPTIONS": "--max-old-space-size=4096 --openssl-legacy-provider",
    "MAVEN_OPTS": "-Xmx2048m -XX:+UseG1GC -Dmaven.repo.local=/opt/m2 -DskipTests=true",
    "NPM_USER": "acme-deploy-bot deploy@example.com __token__ gitlab-ci-token jsmith2024",
    "AWS_REGION": "ap-southeast-1",
    "DJANGO_SETTINGS_MODULE": "shop.settings.test",
    "GOOGLE_APPLICATION_CREDENTIALS": "/etc/google/key.json",
    "TOKEN_FILE": "/run/secrets/npm_token",
    "ANYTHING": "localhost en_US.UTF-8 3.11.4-slim v20.11.1 Europe/Berlin db.internal:5432 127.0.0.1:8080 frontend "
    "/usr/lib/jvm/java-17-openjdk-amd64 https://packages.example.com/simple/ --no-audit noninteractive "
    "postgres://postgres:postgres@localhost/test",
}
SECRET = {
    "NPM_TOKEN": "hunter2-correct-horse s3cret-deploy-token a-test-token the-password supersecret qzkxvbnmwr 20261231",
    "api_key": "the-models-key from-the-environment correcthorsebatterystaple sk-test-4f9a8b7c",
    "DB_PASSWORD": "swordfish Summer2024 correct-horse 密码是八个汉字啊",
    "PASSWORD_DB": "correct-horse",
    "PROXY_USER": "alice:swordfish",
    "MAVEN_OPTS": "-Dhttp.proxyPassword=swordfish",
    "ANYTHING": "hunter2-correct-horse s3cret-deploy-token canary-for-prepare index-key Tr0ub4dor&3 hunter2024 "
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


def test_credential_inside_a_value_is_a_secret_by_itself():
    for value, inside in [
        ("https://team:p%40ss-phrase@packages.example.com/simple/", {"p%40ss-phrase", "p@ss-phrase"}),
        ("https://team:hunter2@packages.example.com/", {"team:hunter2@"}),
        ("https://x7Kq2LmP9vRt:x-oauth-basic@example.com/", {"x7Kq2LmP9vRt"}),
        ("--quiet --password swordfish", {"swordfish"}),
        ("Authorization: Bearer x7Kq2LmP9vRt", {"x7Kq2LmP9vRt"}),
        ('{"type": "service_account", "client_secret": "open sesame"}', {"open sesame"}),
    ]:
        assert secret_parts(value, "OPTIONS") >= {value, *inside}
    assert secret_parts(pem := key("PGP PRIVATE KEY BLOCK"), "KEY") == {pem}
