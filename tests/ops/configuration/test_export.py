"""`config export`: a file that can be applied, and holds no secret."""

import tomllib

import pytest
from django.db import transaction

from policy import versions
from prompts import versions as prompt_versions
from sources.github.settings import settings_of
from superagent.config import store
from superagent.ops.configuration import config_change
from superagent.ops.configuration.export import as_toml
from tests.support.configurations import GOOD
from tests.support.world import configure

pytestmark = pytest.mark.django_db

MORE = r"""
[sources.widgets.prepare_env]
file = "a-registrys-token"

[prompts]
communication = "用中文。\nSay \"\"\" and \\n as they are."
overrides.worker = "You are our engineer."
skills.env = { description = "Setting up.", text = "Run `make env`." }
"""


def test_export_shows_what_was_applied_but_no_secret():
    configure(GOOD + MORE)
    exported = tomllib.loads(text := as_toml())
    assert exported["prompts"] == tomllib.loads(MORE)["prompts"]
    assert exported["github"] == {"main": {"login": "acme-agent"}}
    assert exported["policy"]["sources"]["widgets"]["allowed"] == ["alice"]
    assert [word for word in ["sealed", *store.current().secrets] if word in text] == []


def test_applying_an_export_changes_nothing():
    configure(GOOD + MORE)
    secrets, exported = store.current().secrets, as_toml()
    configure(exported)
    assert (as_toml(), store.current().secrets) == (exported, secrets)
    assert (versions.current().number, prompt_versions.latest().number) == (1, 1)


def test_export_keeps_an_override_that_has_no_key_without_one():
    configure(GOOD)
    configure('models.eval = { base_url = "http://other.invalid/v1", api_key = "" }')
    assert tomllib.loads(as_toml())["models"]["eval"] == {"base_url": "http://other.invalid/v1", "api_key": ""}


def test_export_of_a_new_installation_is_empty():
    assert as_toml() == ""


def test_export_with_its_secrets_added_makes_the_same_installation_anew():
    with transaction.atomic():
        configure(GOOD + MORE)
        exported, before = as_toml(), in_force()
        transaction.set_rollback(True)
    assert as_toml() == ""
    document = tomllib.loads(exported)
    document["models"]["default"]["api_key"] = "sk-the-models-key"
    document["github"]["main"]["token"] = "ghp_the_token"
    document["sources"]["widgets"]["prepare_env"] = {"file": "a-registrys-token"}
    config_change.apply(document, author="test")
    assert (as_toml(), in_force()) == (exported, before)


def in_force():
    stored = store.current()
    settings = stored.models, stored.execution, settings_of("widgets"), set(stored.secrets)
    return settings, versions.current().policy, prompt_versions.current()
