"""The operators' Threads. Each is private, and its key says in which Source's repository it works."""

import secrets

from superagent.config.text import shorten
from superagent.core.ports.events import ThreadFacts
from superagent.core.threads.models import Source

NAME = "operator"
SCOPE = "direct"
LONGEST_TITLE = 120


def operator_source() -> Source:
    return Source.objects.get_or_create(name=NAME, defaults={"kind": NAME})[0]


def new_thread(workplace_source: str, title: str) -> ThreadFacts:
    key = f"{workplace_source}/{secrets.token_hex(6)}"
    return ThreadFacts(key, f"{NAME}/{key}", shorten(title, LONGEST_TITLE), url="", private=True, opening=None)


def works_on(thread_key: str) -> str:
    return thread_key.partition("/")[0]
