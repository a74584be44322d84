"""A Source's lost access to its repository: kept as a problem with its remedy, until a call gets through again."""

from collections.abc import Iterator
from dataclasses import asdict

from superagent.config.fields import gettext_noop as _
from superagent.core.ports.source_kind import Trouble
from superagent.core.source_connection import remember
from superagent.core.threads.models import Source
from superagent.work.models import FAILURES_IN_A_ROW, Work
from superagent.work.wake import wake

OUTAGE = _("GitHub is out of reach.")


def lost(source: str, what: str, remedy: str) -> str:
    """Returns the message to fail with. Connecting is tried until it works, so the problem goes by itself."""
    trouble = asdict(Trouble(what, remedy))
    if _kept(source) != trouble:
        remember(source, trouble=trouble)
        wake("connect", source)
    return f"{what} {remedy}"


def regained(source: str) -> None:
    if _kept(source):
        remember(source, trouble=None)


def troubles() -> Iterator[Trouble]:
    for source in Source.objects.filter(kind="github", enabled=True).order_by("name"):
        if kept := source.state.get("trouble"):
            yield Trouble(**kept)
    # Where only one kind of work fails, its own problem says more.
    failing = dict(
        Work.objects.filter(failures__gte=FAILURES_IN_A_ROW, error__contains=OUTAGE).values_list("kind", "error")
    )
    if len(failing) > 1:
        example = min(failing.values()).partition(OUTAGE)[2]
        yield Trouble(OUTAGE, _("Its work waits, and goes on by itself.") + example)


def _kept(source: str) -> object:
    return Source.objects.get(name=source).state.get("trouble")
