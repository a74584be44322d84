"""Remembering which reads GitHub refuses in a repository. Each refusal costs quota, once for every pull request."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sources.github.client.failures import NotAccessible
from superagent.core.ports.failures import Gone, Refused
from superagent.core.source_connection import store_state
from superagent.core.threads.models import Source

REMEMBERED_SECONDS = 300


@contextmanager
def remembered(source: str, what: str) -> Iterator[None]:
    """Wraps a read that is refused for the whole repository or not at all. Raises a recent refusal again."""
    until, reason = _kept(source).get(what, (0, ""))
    if 0 < until - time.time() <= REMEMBERED_SECONDS:  # any longer, and the clock has been set back since
        raise Refused(reason)
    try:
        yield
    except (Gone, NotAccessible) as error:
        store_state(source, refusals=_kept(source) | {what: (time.time() + REMEMBERED_SECONDS, str(error))})
        raise


def forget(source: str) -> None:
    if _kept(source):
        store_state(source, refusals={})


def _kept(source: str) -> dict[str, tuple[float, str]]:
    return dict(Source.objects.get(name=source).state.get("refusals", {}))
