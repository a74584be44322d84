import json

import pytest
from django.core.exceptions import ImproperlyConfigured

from superagent.config import store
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


def test_placeholder_key_does_not_redact_ordinary_words():
    configure('[models.default]\nprovider = "openai"\nname = "m"\napi_key = "none"')
    assert redact("none of it") == "none of it"
