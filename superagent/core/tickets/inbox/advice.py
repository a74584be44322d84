"""How much of a Ticket unlisted senders can take up, all of them together. An explicit message renews it."""

from superagent.core.threads.models import Candidate
from superagent.core.tickets.models import Ticket

MOST_TURNS = 3
MOST_CHARACTERS = 60_000
# What the worker is told about a message besides its text, so that a flood of short ones counts too.
CHARACTERS_AROUND_A_MESSAGE = 500


def take_room_for(ticket: Ticket, message: Candidate) -> bool:
    """Count a rated message against what the worker may be given. Returns False if it does not fit."""
    if message.has_authority:
        return True
    size = len(message.trigger.text) + len(message.trigger.about) + CHARACTERS_AROUND_A_MESSAGE
    # The worker is shown only the start of a long message, so no single one takes more than half.
    total = ticket.advice_characters + min(size, MOST_CHARACTERS // 2)
    if fits := total <= MOST_CHARACTERS:
        ticket.advice_characters = total
    return fits


def take_turn(ticket: Ticket) -> bool:
    """Count a turn for which only unlisted senders' words speak. Returns False if they have had theirs."""
    if has_one := ticket.advice_turns < MOST_TURNS:
        ticket.advice_turns += 1
    return has_one


def renew(ticket: Ticket) -> None:
    ticket.advice_turns = ticket.advice_characters = 0
