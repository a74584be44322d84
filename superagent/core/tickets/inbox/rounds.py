"""How often CI and each automated reviewer may send the worker back to one pull request.

A round is spent when the worker reads, whether it was woken for that or was at work already.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil

from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import wording

MOST_ROUNDS = 3
# All that is said of one head commit is one round, but only for this many turns, or two bots could talk without end.
TURNS_IN_A_ROUND = 3

Hearing = list[str | int]  # when the worker heard a party: the head commit, if there is one, and the turn's number


def check_key(sha: str, unique: str, *, is_repeat: bool) -> str:
    """Returns the key of an Input about red checks. `is_repeat` says that each has failed on this head before."""
    return f"{'recheck' if is_repeat else 'check'} {sha} {unique}"


def count(hearings: Iterable[Hearing]) -> int:
    turns = Counter(head for head, _ in hearings)
    return sum(ceil(number / TURNS_IN_A_ROUND) if head else number for head, number in turns.items())


def unheard(ticket: Ticket) -> list[Input]:
    """Returns the unread Inputs from CI or a bot that has no round left for them."""
    unread = ticket.inputs.filter(state=Input.State.UNREAD).exclude(party="").order_by("id")
    return [each for each in unread if count(_hearings_with(ticket, each)) > MOST_ROUNDS]


def reason_to_block(ticket: Ticket) -> str:
    """Returns why the rounds call for a person, or an empty string. An unlisted bot merely stops being heard."""
    if not (last := next((each for each in unheard(ticket) if each.listed), None)):
        return ""
    complaint = f" {last.note}".partition("\n")[0].rstrip()
    return wording.OUT_OF_ROUNDS.format(party=last.party, rounds=MOST_ROUNDS, complaint=complaint)


def spend(ticket: Ticket, read: Sequence[Input]) -> None:
    for each in read:
        if each.party:
            ticket.rounds[each.party] = _hearings_with(ticket, each)


def _hearings_with(ticket: Ticket, new: Input) -> list[Hearing]:
    heard: list[Hearing] = ticket.rounds.get(new.party, [])
    hearing = _hearing(ticket, new)
    return heard if hearing in heard else [*heard, hearing]


def _hearing(ticket: Ticket, new: Input) -> Hearing:
    turn = ticket.assignments.count() - ticket.live_assignments.count()
    if new.kind == Input.Kind.CHECK:
        # A check fails for the first time only once on a head, so only the turns for repeated failures are counted.
        kind, head, *_ = new.key.split()
        return [head, turn if kind == "recheck" else 0]
    pull = ticket.open_pull_request
    return [pull.head_sha if pull else "", turn]
