"""The `[registries]` table."""

import pytest

from superagent.config import store
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.export import as_toml
from tests.support.world import configure

pytestmark = pytest.mark.django_db

PYTHON = (
    'registries.python = { url = "https://packages.invalid/simple/", username = "team", password = "the-password" }'
)


def test_password_is_sealed_and_not_exported():
    configure(PYTHON)
    exported = as_toml()
    assert 'url = "https://packages.invalid/simple/"' in exported
    assert "the-password" not in f"{exported} {store.current().document}"
    configure(exported)
    assert store.current().registries.python.password.get_secret_value() == "the-password"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('npm.url = "https://me:the-password@packages.invalid/"', "registries.npm.url: must not hold a user name"),
        ('npm.url = "packages.invalid"', "must be an address that starts with"),
        ('npm.url = "https://packages.invalid/?token=1"', "must have no query"),
        ('go.password = "the-password"', "registries.go.url: is required"),
        ('pyton.url = "https://packages.invalid/"', "did you mean python"),
    ],
)
def test_mistake_is_named(table, cause):
    with pytest.raises(BadKeys, match=cause) as refused:
        configure(f"registries.{table}")
    assert "the-password" not in str(refused.value)
