"""Reading Threads for a worker, from their Source: only its own Threads, and those of its Mandate's repository."""

from policy import versions
from superagent.core.declined import Declined
from superagent.core.ports.events import ThreadFacts
from superagent.core.ports.snapshot import Conversation
from superagent.core.threads.models import Source
from superagent.core.threads.withholding import WITHHELD_TITLE, VisibilityFilter
from superagent.core.tickets.models import Subscription, Ticket

MOST_MESSAGES = 100
MOST_FOUND = 20
LONGEST_MESSAGE = 6_000
LONGEST_EXCERPT = 300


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


def read_thread(ticket: Ticket, reference: str) -> Conversation:
    source, key = locate(ticket, reference)
    channel = source.port.channel(source.name, key)
    visibility, messages = _visibility(ticket, source, channel.describe()), channel.read(MOST_MESSAGES)
    return visibility.conversation(messages, longest=LONGEST_MESSAGE, longest_opening=LONGEST_MESSAGE)


def search_threads(ticket: Ticket, words: str) -> list[Conversation]:
    """Returns the repository's Threads that have the words, each with the start of its opening message."""
    mandate = ticket.mandate
    filters = (_visibility(ticket, mandate.workplace, facts) for facts in mandate.forge().search(words, MOST_FOUND))
    found = (visibility.conversation([], longest=0, longest_opening=LONGEST_EXCERPT) for visibility in filters)
    return [each for each in found if each.title != WITHHELD_TITLE]


def _visibility(ticket: Ticket, source: Source, facts: ThreadFacts) -> VisibilityFilter:
    return VisibilityFilter(source, facts, versions.current().policy, accepted_at=ticket.created_at)
