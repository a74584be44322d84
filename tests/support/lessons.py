"""These keep lessons and look at them as a turn does, without a sandbox."""

from superagent.core.lessons import keeping
from superagent.core.lessons.selection import Selection
from superagent.core.tickets.turn import turns
from superagent.demo.standins.model import tool
from superagent.work.claim import claim_row
from superagent.work.models import Work
from superagent.work.wake import wake

RULE = "Always keep functions shorter than a screen."


def remember(quotation=RULE, **arguments):
    return tool("remember", quotation=quotation, **arguments)


def keep(ticket, quotation=RULE, paths=()):
    """The Ticket's worker reads what is new and calls `remember`. Raises Declined."""
    wake("turn", ticket.id)
    lease = claim_row("turn", ticket.id)
    try:
        with turns.reading_inputs(lease):
            pass
        return keeping.keep(ticket, lease, quotation, paths, exists=lambda path: True).lesson
    finally:
        Work.objects.filter(kind="turn", key=str(ticket.id)).delete()


def ask(world, text=RULE, by=None):
    """A new request with these words. Returns its comment, and its Ticket is `world.ticket`."""
    comment = world.request(f"@acme-agent please fix this. {text}", by)
    world.work("evals")
    return comment


def given_to(ticket):
    selection = Selection(ticket)
    return [each.sentence for each in selection.usable(selection.active())]


def ending_of(lesson):
    """The code of why it was retired, or None while it is active."""
    lesson.refresh_from_db()
    assert (lesson.state == "retired") == bool(lesson.reason)
    return lesson.reason.clauses[0]["code"].removeprefix("lesson_") if lesson.reason else None
