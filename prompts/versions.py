"""Reading and saving the team's texts. Every read is current, so a save holds from the next model call."""

import uuid
from collections.abc import Collection
from functools import lru_cache

from django.db import transaction

from prompts import builtin
from prompts.models import PromptVersion
from prompts.schema import Prompts
from superagent.config import store


def latest() -> PromptVersion | None:
    """Returns the newest version. This costs one small query, and a second if the version is new to this process."""
    revision = PromptVersion.objects.order_by("number").values_list("revision", flat=True).last()
    return _load(revision) if revision else None


def current() -> Prompts:
    version = latest()
    return version.prompts if version else Prompts()


@transaction.atomic
def save(prompts: Prompts, *, author: str, reviewed: Collection[str] = ()) -> PromptVersion | None:
    """Make a new version, unless nothing changed. Returns the version in force.

    An override that is new, edited or `reviewed` is based on today's default. One that only copies it is dropped, so
    that the part follows upgrades.
    """
    store.lock()
    previous = latest()
    before, old_bases = (previous.prompts, previous.bases) if previous else (Prompts(), {})
    bases = {}
    for part, text in prompts.overrides.items():
        if text == before.overrides.get(part) and part not in reviewed:
            bases[part] = old_bases[part]
        elif text != builtin.parts()[part]:
            bases[part] = builtin.parts()[part]
    prompts = prompts.model_copy(update={"overrides": {part: prompts.overrides[part] for part in bases}})
    if prompts == before and bases.items() <= old_bases.items():
        return previous
    number = previous.number + 1 if previous else 1
    return PromptVersion.objects.create(number=number, document=prompts.model_dump(), bases=bases, author=author)


@lru_cache(maxsize=1)
def _load(revision: uuid.UUID) -> PromptVersion:
    return PromptVersion.objects.get(revision=revision)
