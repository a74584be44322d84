"""Work that waits for a model: why it waits, who is told, and waking it."""

from datetime import timedelta

from superagent.config.causes import Cause, Code
from superagent.config.fields import gettext_noop as _
from superagent.work.models import Priority, Work
from superagent.work.wake import wake

# Until then the wait needs nobody's attention, or the team's alone.
REQUESTER_TOLD_AFTER = timedelta(minutes=15)
MOST_WATCHED_WAITS = 10  # which take over a minute


class OutageCause(Code):
    """Why a model fails every request, and what to do about each."""

    PROVIDER_DOWN = _("The model's provider is down or busy.")
    JUST_WAIT = _(
        "Work waits, and goes on by itself. If this lasts, check the model's address and its provider's status."
    )
    MODEL_NOT_REACHED = _("The model cannot be reached from this machine. Work waits, and then goes on by itself.")
    NO_CREDIT = _("The account at the model's provider is out of credit.")
    TOP_UP = _("Top up the account or raise its quota. Work waits, and then goes on by itself.")
    WRONG_KEY = _("The model's API key is missing or is refused.")
    CORRECT_THE_KEY = _("Enter a key that may use this model. Work waits, and then goes on by itself.")
    NO_SUCH_MODEL = _("The provider has no such model.")
    CORRECT_THE_NAME = _("Correct the model's name or address. Work waits, and then goes on by itself.")


class ModelUnavailable(Exception):
    """The model fails every request. The work waits for so many seconds, and this is not one of its tries."""

    def __init__(self, cause: Cause, seconds: float, lasted: timedelta = timedelta()) -> None:
        super().__init__(cause)
        self.seconds, self.is_long = seconds, lasted >= REQUESTER_TOLD_AFTER


def is_waiting(work: Work) -> bool:
    return any(map(Cause(work.error).has, OutageCause))


def ends_a_command(work: Work) -> bool:
    """Whether someone who watches this work in a terminal should be spared any more of its wait."""
    return is_waiting(work) and (work.failures >= MOST_WATCHED_WAITS or not work.error.has(OutageCause.PROVIDER_DOWN))


def waiting() -> list[Work]:
    return list(filter(is_waiting, Work.objects.filter(failures__gt=0).order_by("id")))


def wake_waiting(*, but: Work | None = None) -> None:
    """Have all that waits try again now. A turn may then wait long for a slot, so its failures are forgotten."""
    for work in waiting():
        if work != but:
            wake(work.kind, work.key, Priority(work.priority))
            Work.objects.filter(id=work.id, kind="turn").update(failures=0, error="")
