"""Finding open Tickets that may have a request's work already. A model may name them only as `duplicate_of`."""

from collections.abc import Callable, Collection, Sequence

from django.db.models import Q
from django.db.models.fields.json import KT
from django.db.models.functions import Left

from superagent.core.evals.similarity import most_similar
from superagent.core.ports.forge import Workplace
from superagent.core.ports.snapshot import Conversation, Said
from superagent.core.tickets.models import Mandate, PullRequest, Ticket

MOST_COMPARED = 1_000
LONGEST_TEXT = 600
LATEST_MESSAGES = 3


def work_descriptions(conversation: Conversation, requests: Sequence[Said]) -> list[str]:
    """Returns the texts that may describe the work: "fix this" leaves that to the opening or the latest messages."""
    people = [said for said in conversation.messages if not said.by_agent]
    opening, latest = (people or requests)[:1], people[1:][-LATEST_MESSAGES:]
    return [f"{conversation.title[:LONGEST_TEXT]}\n{_joined(opening)}", _joined(requests), _joined(latest)]


def similar_tickets(
    texts: Sequence[str], workplace: Workplace, hidden_among: Callable[[Collection[int]], set[int]]
) -> list[int]:
    """Returns Ticket ids, closest first. A Ticket whose private Thread is hidden is known only by its pull request."""
    newest = Ticket.objects.filter(outcome="").order_by("-id")[:MOST_COMPARED]
    here = (workplace.source, workplace.repository)
    # The Workplace is not in the query, where the planner could go through every Ticket that it has ever had.
    rows = newest.values_list("id", "mandate__workplace", "mandate__repository")
    if not (ids := [number for number, *place in rows if tuple(place) == here]):
        return []
    elsewhere = Q(thread__private=True) & ~Q(thread__source=workplace.source)
    private = dict(Ticket.objects.filter(elsewhere, id__in=ids).values_list("id", "thread"))
    hidden_threads = hidden_among(private.values())
    hidden = {ticket for ticket, thread in private.items() if thread in hidden_threads}
    pulls = PullRequest.objects.filter(ticket__in=hidden).order_by("id")
    known = _descriptions(set(ids) - hidden) | dict(pulls.values_list("ticket", "thread__title"))
    return most_similar(texts, known)


def _descriptions(ids: Collection[int]) -> dict[int, str]:
    """Returns each Ticket's text by id, taken from its Mandate, which holds nothing withheld or edited later."""
    asked = [KT(f"request__{path}") for path in ("title", "conversation__0__text", "requests__0__text")]
    starts = [Left(text, LONGEST_TEXT) for texts in (["ticket__title", "scope"], asked) for text in texts]
    rows = Mandate.objects.filter(ticket__in=ids).order_by("-ticket").values_list("ticket", *starts)
    return {number: "\n".join(filter(None, texts)) for number, *texts in rows}


def _joined(messages: Sequence[Said]) -> str:
    return "\n".join(said.text[:LONGEST_TEXT] for said in messages)
