"""What the account may not read in a repository. A refusal costs quota, and every pull request would get its own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from superagent.core.ports.failures import Gone, Refused
from superagent.core.source_connection import remember
from superagent.core.threads.models import Source

REMEMBERED_SECONDS = 300


@contextmanager
def remembered(source: str, what: str) -> Iterator[None]:
    """Around a read that is refused for the whole repository or not at all. Raises a recent refusal again."""
    until, reason = _kept(source).get(what, (0, ""))
    if time.time() < until:
        raise Refused(reason)
    try:
        yield
    except (Gone, Refused) as error:
        if isinstance(error, Gone) or "not accessible" in str(error):
            remember(source, refusals=_kept(source) | {what: (time.time() + REMEMBERED_SECONDS, str(error))})
        raise


def forget(source: str) -> None:
    if _kept(source):
        remember(source, refusals={})


def _kept(source: str) -> dict[str, tuple[float, str]]:
    return dict(Source.objects.get(name=source).state.get("refusals", {}))
