"""These tell a Ticket about its pull request without a webhook: by a recorded red check, or by a reread."""

from django.db import transaction

from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import pull_requests
from superagent.core.tickets.models import PullRequest
from superagent.work.wake import wake


def red_check(world, sha, *, fails_on_base=False):
    with transaction.atomic(), locking.changing(world.ticket.id) as ticket:
        pull_requests.record_red_check(ticket, sha=sha, name="tests", fails_on_base=fails_on_base)


def reread(world):
    wake("reread", PullRequest.objects.get().id)
    world.work()
