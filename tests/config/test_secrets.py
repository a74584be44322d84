import json
import logging

import pytest
from django.core.exceptions import ImproperlyConfigured

from superagent.config import logs, store
from superagent.config.models import Configuration
from superagent.config.redaction import redact
from tests.support.world import configure

pytestmark = pytest.mark.django_db

ACCOUNT = '[github.main]\ntoken = "ghp_first_secret"\nwebhook_secret = "ghp_first_secret_and_more"\n'


def test_secrets_are_stored_encrypted():
    configure(ACCOUNT)
    assert "ghp_first" not in json.dumps(Configuration.objects.get().document)
    assert "ghp_first_secret" in store.current().secrets


def test_another_key_cannot_read_them(settings):
    configure(ACCOUNT)
    settings.SECRET_KEY = "another key"
    with pytest.raises(ImproperlyConfigured, match="SUPERAGENT_SECRET_KEY"):
        _ = store.Stored(Configuration.objects.get().document).secrets


def test_redaction_leaves_no_part_of_any_known_secret(settings, monkeypatch):
    configure(ACCOUNT)
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-from-the-environment")
    text = f"ghp_first_secret_and_more sk-from-the-environment {settings.SECRET_KEY}"
    assert redact(text) == "[redacted] [redacted] [redacted]"


def test_ordinary_values_stay_in_texts_and_logs_and_a_password_in_an_address_does_not(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-no-key-required")
    configure(f"""{ACCOUNT}
        [models.default]
        provider = "openai"
        name = "m"
        api_key = "placeholder"
        [sources.widgets]
        kind = "github"
        account = "main"
        repository = "acme/widgets"
        [sources.widgets.prepare_env]
        NODE_ENV = "production"
        NPM_USER = "acme-deploy-bot"
        PIP_INDEX_URL = "https://team:tr0ub4dor%263@packages.invalid/simple/"
    """)
    ordinary = "a placeholder for production, by acme-deploy-bot with sk-no-key-required"
    assert redact(f"{ordinary} tr0ub4dor&3") == f"{ordinary} [redacted]"
    line = logs.Formatter().format(logging.makeLogRecord({"msg": f"{ordinary} tr0ub4dor&3"}))
    assert f"{ordinary} [redacted]" in line
