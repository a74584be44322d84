"""The configuration in force, as a file that `config apply` takes."""

import tomli_w
from django.db import transaction

from policy import versions
from prompts import versions as prompt_versions
from superagent.config import store
from superagent.config.secrets import LOST, is_reference, unseal
from superagent.config.store import Document


@transaction.atomic
def as_toml() -> str:
    """Returns the configuration without its secrets. Applying the result to this installation changes nothing."""
    stored, version = store.lock(), versions.latest()
    document = stored | {
        "policy": version.typed if version else {},
        "prompts": prompt_versions.current().model_dump(exclude_defaults=True),
    }
    shown = {name: table for name, table in _shown(document).items() if table}
    return tomli_w.dumps(shown, multiline_strings=True)


def _shown(table: Document) -> Document:
    """Drop unset keys and secrets. An empty secret stays, to keep the default model's key from another address."""
    return {
        key: "" if is_reference(value) else _shown(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None and not (is_reference(value) and unseal(value["sealed"])) and value != {"sealed": LOST}
    }
