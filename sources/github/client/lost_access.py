"""A Source's lost access to its repository: kept as a problem with its remedy, until a call gets through again."""

from collections.abc import Iterator

from sources.github.causes import AccessCause
from superagent.config.causes import Cause
from superagent.core.ports.source_kind import Trouble
from superagent.core.source_connection import store_state
from superagent.core.threads.models import Source
from superagent.work.models import FAILURES_IN_A_ROW, Work
from superagent.work.wake import wake


def record_loss(source: str, what: Cause, remedy: Cause) -> Cause:
    """Stores the problem, and returns the Cause to fail with. Connecting is retried, which clears the problem."""
    trouble = {"what": what.clauses, "remedy": remedy.clauses}
    if _kept(source) != trouble:
        store_state(source, trouble=trouble)
        wake("connect", source)
    return Cause(what, remedy)


def clear_loss(source: str) -> None:
    if _kept(source):
        store_state(source, trouble=None)


def troubles() -> Iterator[Trouble]:
    for source in Source.objects.filter(kind="github", enabled=True).order_by("name"):
        if kept := source.state.get("trouble"):
            yield Trouble(Cause(kept["what"]), Cause(kept["remedy"]))
    # Where only one kind of work fails, its own problem says more.
    errors = Work.objects.filter(failures__gte=FAILURES_IN_A_ROW).values_list("kind", "error").distinct()
    failing = {kind: error for kind, error in errors if error.has(AccessCause.GITHUB_DOWN)}
    if len(failing) > 1:
        what, example = AccessCause.GITHUB_DOWN(), min(failing.values()).clauses
        yield Trouble(what, Cause(AccessCause.WAITS_FOR_GITHUB(), example[example.index(what.clauses[0]) + 1 :]))


def _kept(source: str) -> object:
    return Source.objects.get(name=source).state.get("trouble")
