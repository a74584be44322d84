"""Reading Threads for a worker, from their Source: only its own Threads, and those of its Mandate's repository."""

from policy import versions
from superagent.core.declined import Declined
from superagent.core.ports.events import ThreadFacts
from superagent.core.ports.snapshot import Conversation
from superagent.core.threads import excerpts
from superagent.core.threads.models import Source
from superagent.core.threads.withholding import WITHHELD_TITLE, VisibilityFilter
from superagent.core.tickets.models import Input, Subscription, Ticket

MOST_MESSAGES = 10_000
MOST_FOUND = 20
ROOM_OF_A_FIND = excerpts.Room(messages=0, each=0, opening=300)


def locate(ticket: Ticket, reference: str) -> tuple[Source, str]:
    """Returns the Source and key of a Thread that the Ticket may read, with no network call, or raises Declined."""
    reference, mandate = reference.strip(), ticket.mandate
    if known := ticket.subscriptions.filter(thread__name__iexact=reference).select_related("thread__source").first():
        return known.thread.source, known.thread.key
    text = f"#{reference}" if reference.isdecimal() else reference
    for place in mandate.workplace.port.references(text, mandate.place_of_work):
        if place.source == mandate.workplace_id:
            mandate.forge()  # refuses if the Source has been given another repository
            return mandate.workplace, place.key
    raise Declined(f"You can reach only your own threads and those of {mandate.repository}, named like #12.")


def subscription_to(ticket: Ticket, reference: str) -> Subscription:
    source, key = locate(ticket, reference)
    if subscription := ticket.subscriptions.filter(thread__source=source, thread__key=key, unfollowed="").first():
        return subscription
    raise Declined("You do not follow that thread.")


def read_thread(ticket: Ticket, reference: str, message_id: str = "") -> Conversation:
    """Returns all that the worker may see of the Thread, or of the one message that has this id."""
    source, key = locate(ticket, reference)
    if message_id and (received := _as_received(ticket, source, key, message_id)):
        return received
    channel = source.port.channel(source.name, key)
    visibility = _visibility(ticket, source, channel.describe())
    conversation = visibility.whole(channel.read(MOST_MESSAGES), only=message_id)
    if message_id and not conversation.messages:
        raise Declined("There is no such message. It may have been edited or deleted: read the thread without it.")
    return conversation


def search_threads(ticket: Ticket, words: str) -> list[Conversation]:
    """Returns the repository's Threads that have the words, each with the start of its opening message."""
    mandate = ticket.mandate
    filters = (_visibility(ticket, mandate.workplace, facts) for facts in mandate.forge().search(words, MOST_FOUND))
    found = (visibility.excerpt([], ROOM_OF_A_FIND) for visibility in filters)
    return [each for each in found if each.title != WITHHELD_TITLE]


def _as_received(ticket: Ticket, source: Source, key: str, message_id: str) -> Conversation | None:
    """Returns a message as it reached the Ticket, whatever has become of it since. The title may be withheld."""
    there = ticket.inputs.filter(trigger__thread__source=source, trigger__thread__key=key)
    for each in there.exclude(state=Input.State.WITHHELD).select_related("trigger__thread"):
        if excerpts.message_id(each.message.message) == message_id:
            said = excerpts.of_trigger(each.message, listed=each.listed)
            return Conversation(thread=each.message.thread.name, title="", messages=(said,))
    return None


def _visibility(ticket: Ticket, source: Source, facts: ThreadFacts) -> VisibilityFilter:
    return VisibilityFilter(source, facts, versions.current().policy, accepted_at=ticket.created_at)
