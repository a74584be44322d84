"""The bounded view that the model judges, and that a Mandate keeps."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from policy.gate import Standing
from superagent.config.text import shorten
from superagent.core.evals import duplicates
from superagent.core.evals.batch import Batch, ModelTask
from superagent.core.evals.related_threads import MOST_TRIED, RelatedThreads
from superagent.core.ports.channel import MOST_ATTACHMENTS
from superagent.core.ports.events import Message, Place
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Workplace
from superagent.core.ports.snapshot import Case, Said, Snapshot
from superagent.core.threads import correlations, excerpts
from superagent.core.threads.models import Candidate
from superagent.core.threads.withholding import VisibilityFilter
from superagent.core.tickets.models import Input, Ticket

MOST_MESSAGES = 30
LONGEST_MESSAGE = 4_000
LONGEST_OPENING = 20_000
LONGEST_REQUESTS = 70_000  # shared by the batch; one whole GitHub comment fits
# "Implement the plan above" points at a long message, which the spare room lets the worker have whole.
ROOM = excerpts.Room(MOST_MESSAGES, each=LONGEST_MESSAGE, opening=LONGEST_OPENING, spare=16_000)
ROOM_OF_A_STOP_CHECK = excerpts.Room(0, each=0, opening=LONGEST_MESSAGE)


@dataclass(frozen=True)
class EvalView:
    """A snapshot, and what an answer to it may refer to."""

    snapshot: Snapshot
    workplace: Workplace
    tickets: Sequence[Ticket]  # the Tickets that could take these messages
    references: Sequence[Place] = ()
    attachments: Sequence[bytes] = ()
    similar: Sequence[Ticket] = ()  # Tickets that may have this work already, though nothing refers to them
    out_of_reach: Collection[int] = ()  # the ids of those among `tickets` that this Thread may not join
    is_closed: bool = False  # looked up only for an operator's start, which was not made in sight of the Thread

    @property
    def case(self) -> Case:
        still_open = tuple(self._name(ticket) for ticket in (*self.tickets, *self.similar) if ticket.is_open)
        return Case(snapshot=self.snapshot, tickets=tuple(map(self._name, self.tickets)), open_tickets=still_open)

    def ticket(self, name: str) -> Ticket | None:
        return next((each for each in (*self.tickets, *self.similar) if self._name(each) == name), None)

    def _name(self, ticket: Ticket) -> str:
        """Returns the name under which the model is shown the Ticket."""
        return next(known.name for known in self.snapshot.known_tickets if known.id == ticket.id)


def read_view(batch: Batch) -> EvalView:
    """Gather what the model is shown. This reads Channels, so it runs outside any transaction. Raises RetryLater."""
    thread, policy, workplace = batch.thread, batch.version.policy, batch.thread.workplace()
    # A stop must be heard while the Source is down, so a stop check reads no Channel.
    reads = batch.task is not ModelTask.STOP_CHECK
    handed_back = Input.objects.filter(trigger__in=batch.rows.values("trigger"), state=Input.State.HANDED_BACK)
    requests = _requests(batch, dict(handed_back.order_by("id").values_list("trigger", "note")))
    conversation = VisibilityFilter(thread.source, thread.facts, policy).excerpt(
        _history(batch) if reads else [],
        ROOM if reads else ROOM_OF_A_STOP_CHECK,
        without=[candidate.trigger.message for candidate in batch.candidates],
    )
    texts = [said.text for said in (*requests, *conversation.messages) if not said.by_agent] if reads else []
    references = correlations.referred_to(thread, texts)
    linked = correlations.linked(thread, MOST_TRIED) if reads else []
    related = RelatedThreads(thread, workplace, policy, [*references, *linked])
    tickets = related.tickets("\n".join(said.text for said in requests) if reads else "")
    unwilling = set(handed_back.values_list("ticket", flat=True))
    shown = unwilling | {ticket.id for ticket in tickets}
    described = duplicates.work_descriptions(conversation, requests)
    similar = related.similar_tickets(described, without=shown) if reads else []
    snapshot = Snapshot(
        thread=thread.name,
        title=conversation.title,
        repository=workplace.repository,
        related=tuple(related.conversations()),
        tickets=tuple(map(related.describe, tickets)),
        similar_tickets=tuple(map(related.describe, similar)),
        conversation=conversation.messages,
        earlier_messages=conversation.earlier_messages,
        requests=requests,
    )
    able = [each for each in tickets if each.id not in unwilling and can_take_more(each, workplace)]
    attachments = thread.channel().attachments(snapshot.texts, MOST_ATTACHMENTS) if reads else []
    out_of_reach = {each.id for each in able if not related.may_join(each)}
    is_closed = reads and batch.request.trigger.actor_is_operator and _is_closed(batch)
    return EvalView(snapshot, workplace, able, references, attachments, similar, out_of_reach, is_closed)


def can_take_more(ticket: Ticket, workplace: Workplace) -> bool:
    mandate = ticket.mandate
    return mandate.is_active and mandate.place_of_work == workplace and (ticket.is_open or not ticket.is_merged)


def _requests(batch: Batch, handed_back: dict[int, str]) -> tuple[Said, ...]:
    def request(candidate: Candidate) -> Said:
        listed, longest = Standing(candidate.standing).is_listed, LONGEST_REQUESTS // len(batch.candidates)
        said = excerpts.of_trigger(candidate.trigger, listed=listed, longest=longest)
        return said.model_copy(update={"handed_back": shorten(handed_back.get(candidate.pk, ""), LONGEST_MESSAGE)})

    return tuple(map(request, batch.candidates))


def _history(batch: Batch) -> list[Message]:
    try:
        return batch.thread.channel().read(ROOM.messages + 1)
    except (Gone, Refused):
        return []  # The request itself is stored, and whatever is wrong will show when the agent answers.


def _is_closed(batch: Batch) -> bool:
    try:
        return bool(batch.thread.channel().describe().closed_at)
    except (Gone, Refused) as error:
        return isinstance(error, Gone)
