"""Looking up whether an assessed Thread is still open, for whoever reviews it. The web process calls nothing itself."""

from superagent.core.ports.failures import Gone, OutsideError
from superagent.core.quality.models import ThreadState
from superagent.core.threads.models import Thread
from superagent.work.lease import Lease
from superagent.work.models import Work
from superagent.work.wake import wake

KIND = "look"


def request_look(thread: Thread) -> None:
    """Have the Thread read afresh. A conversation in a chat is never closed."""
    if thread.source.enabled and not thread.source.port.is_chat:
        wake(KIND, thread.id)


def is_being_read(thread: Thread) -> bool:
    return Work.objects.filter(kind=KIND, key=str(thread.id)).exists()


def last_read(thread: Thread) -> ThreadState | None:
    return ThreadState.objects.filter(thread=thread).first()


def look(lease: Lease) -> None:
    """Store the Thread's state. A failure is a result too, and is not retried: the next visitor asks again."""
    thread = Thread.objects.get(id=int(lease.key))
    try:
        state = ThreadState.State.CLOSED if thread.channel().describe().closed_at else ThreadState.State.OPEN
    except OutsideError as error:
        state = ThreadState.State.GONE if isinstance(error, Gone) else ThreadState.State.UNREADABLE
    with lease.atomic():
        ThreadState.objects.update_or_create(thread=thread, defaults={"state": state})
