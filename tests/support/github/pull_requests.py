"""These tell a Ticket about its pull request without a webhook: by a recorded red check, or by a reread."""

from django.db import transaction

from superagent.core.ports.checks import Check, CheckList, CheckState
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import red_checks
from superagent.core.tickets.models import PullRequest
from superagent.work.wake import wake


def red_check(world, sha, *, fails_on_base=False):
    with transaction.atomic(), locking.changing(world.ticket.id) as ticket:
        pull, failed = ticket.open_pull_request, [Check(f"tests of {sha}", CheckState.FAILED)]
        pull.head_sha = sha
        red_checks.record(ticket, pull, CheckList(failed, []), failed_on_base=failed if fails_on_base else [])


def reread(world):
    wake("reread", PullRequest.objects.get().id)
    world.work()
