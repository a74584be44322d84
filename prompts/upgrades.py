"""Overrides whose default an upgrade has changed. Each stays in force until a person chooses."""

from dataclasses import dataclass

from django.db import transaction

from prompts import builtin, versions
from superagent.config import store


@dataclass(frozen=True)
class ChangedDefault:
    part: str
    mine: str
    old_default: str
    new_default: str


def changed_defaults() -> list[ChangedDefault]:
    """Returns the overrides that need a choice. An override that equals the new default needs none."""
    if not (version := versions.latest()):
        return []
    return [
        ChangedDefault(part, mine, version.bases[part], builtin.parts()[part])
        for part, mine in version.prompts.overrides.items()
        if builtin.parts()[part] not in {version.bases[part], mine}
    ]


@transaction.atomic
def keep_mine(part: str, *, author: str) -> None:
    """Keep the override, and record that it is based on today's default. A repeat changes nothing."""
    store.lock()
    versions.save(versions.current(), author=author, reviewed=[part])


@transaction.atomic
def use_new_default(part: str, *, author: str) -> None:
    """Remove the override, which earlier versions still hold. A repeat changes nothing."""
    store.lock()
    prompts = versions.current()
    others = {name: text for name, text in prompts.overrides.items() if name != part}
    versions.save(prompts.model_copy(update={"overrides": others}), author=author)
