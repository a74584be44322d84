"""Giving way to someone else's open pull request for the same issue."""

import logging

from superagent.core.ports.failures import OutsideError
from superagent.core.tickets.lifecycle.reports import file_report
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.stage import Status
from superagent.core.tickets.state import end_assignment
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease

log = logging.getLogger(__name__)

ASKED = "competitor"
NOTE = (
    "Someone else's open pull request says that it closes this issue: {url}. So the host held your work, and asked "
    "whether you should go on. Follow the answer: go on and `publish` as usual, or report `dropped`."
)


def give_way(ticket: Ticket, lease: Lease) -> bool:
    """Look for a competitor, outside any transaction. Returns whether that ended the Assignment."""
    was_asked = ticket.inputs.filter(key=ASKED).exists()
    url = None if was_asked else _competitor(ticket)
    if not (was_asked or url):
        return False
    with holding(lease) as locked:
        if not url and not (locked.question and locked.asked_by_host):
            return False
        end_assignment(locked)
        if url:
            _drop_or_ask(locked, url)
    return True


def _competitor(ticket: Ticket) -> str | None:
    if not ticket.began_in_its_repository:
        return None
    try:
        return ticket.mandate.forge().competitor(ticket.thread.facts)
    except OutsideError as error:
        log.warning("Could not look for other pull requests for %s: %s", ticket.thread.name, error)
        return None


def _drop_or_ask(ticket: Ticket, url: str) -> None:
    summary = wording.COMPETITOR.format(url=url)
    if ticket.is_unasked:
        file_report(ticket, Status.DROPPED, summary, by_host=True)
    elif not ticket.question:  # only one question is open at a time, so this one waits for the next try
        Input.objects.create(ticket=ticket, kind=Input.Kind.NOTE, key=ASKED, note=NOTE.format(url=url))
        file_report(ticket, Status.WAITING, summary, wording.GO_ON_DESPITE_COMPETITOR, by_host=True)
