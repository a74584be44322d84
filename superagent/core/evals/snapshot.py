"""The bounded view of a Thread that the model judges, and that a Mandate keeps."""

from superagent.config.text import shorten
from superagent.core.evals.batch import Batch
from superagent.core.ports import EarlierTicket, Gone, Message, Refused, Said, Snapshot, Workplace
from superagent.core.threads.admission import standing
from superagent.core.tickets.models import Input, Ticket

MOST_MESSAGES = 30
MOST_TICKETS = 10
LONGEST_MESSAGE = 4_000
LONGEST_OPENING = 20_000
LONGEST_REQUESTS = 70_000  # shared by the batch; one whole GitHub comment fits


def take_snapshot(batch: Batch, workplace: Workplace) -> Snapshot:
    """Reads the Channel, so it runs outside any transaction. Raises RetryLater."""
    thread = batch.thread
    triggers = [candidate.trigger for candidate in batch.candidates]
    opening = [(Message.model_validate(thread.opening), LONGEST_OPENING)] if thread.opening else []
    context = opening + [(message, LONGEST_MESSAGE) for message in _history(batch)]
    actors = {message.actor for message, _ in context} | {trigger.actor for trigger in triggers}
    listed = {actor for actor in actors if standing(batch.version.policy, thread, actor).is_listed}
    withheld = thread.triggers.filter(inputs__state=Input.State.WITHHELD).values_list("url", flat=True)
    left_out = {*withheld, *(trigger.url for trigger in triggers)}
    tickets = Ticket.objects.filter(subscriptions__thread=thread).order_by("-id")[:MOST_TICKETS]
    return Snapshot(
        thread=thread.name,
        title=thread.title,
        repository=workplace.repository,
        conversation=tuple(
            Said(author=message.actor.name, listed=message.actor in listed, text=shorten(message.text, limit))
            for message, limit in context
            if message.url not in left_out
        ),
        tickets=tuple(
            EarlierTicket(name=each.name, title=each.title, state=each.outcome or "open") for each in tickets
        ),
        requests=tuple(
            Said(
                author=trigger.actor_name,
                listed=trigger.actor in listed,
                text=shorten(trigger.text, LONGEST_REQUESTS // len(triggers)),
            )
            for trigger in triggers
        ),
    )


def _history(batch: Batch) -> list[Message]:
    try:
        return batch.thread.channel().read(MOST_MESSAGES)
    except (Gone, Refused):
        return []  # The request itself is stored, and whatever is wrong will show when the agent answers.
