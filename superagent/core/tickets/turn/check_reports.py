"""The checks of a Ticket's pull request, in words for its worker. This calls the Forge."""

from superagent.config.redaction import redact
from superagent.config.text import shorten
from superagent.core.declined import Declined
from superagent.core.ports.checks import Check, Checks, CheckState
from superagent.core.tickets.models import Ticket

MOST_LISTED = 60
MOST_EXPLAINED = 5
ROOM_FOR_FAILURES = 20_000


def read_checks(ticket: Ticket) -> str:
    """Describe the pull request's checks, or without one the base commit's checks, whose failure may be the work."""
    forge, pull = ticket.mandate.forge(), ticket.open_pull_request
    if not (head := forge.pull_request(pull.thread.key).head if pull else ticket.base_sha):
        raise Declined("You have no open pull request, so there are no checks. `publish` first.")
    found = forge.checks.of(head)
    ranked = sorted(found.checks, key=lambda check: list(CheckState).index(check.state))
    lines = [f"Checks of {head}:" if ranked else f"No check has reported on {head}."]
    lines += [f"- {shorten(each.name, 100)}: {each.state}" for each in ranked[:MOST_LISTED]]
    if len(ranked) > MOST_LISTED:
        lines.append(f"- and {len(ranked) - MOST_LISTED} more")
    explained = found.failed[:MOST_EXPLAINED]
    failures = [_explain(forge.checks, each, ROOM_FOR_FAILURES // len(explained)) for each in explained]
    return "\n\n".join(["\n".join(lines), *found.gaps, *failures])


def _explain(checks: Checks, check: Check, room: int) -> str:
    output = shorten(redact(check.output), room // 4)
    parts = [f"## {shorten(check.name, 100)} failed", check.url, output, checks.details(check, room - len(output))]
    return "\n".join(filter(None, parts))
