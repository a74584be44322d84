"""Reading a Ticket's pull request afresh. Every read is conditional, so it costs nothing while nothing changes."""

from policy import versions
from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.ports.failures import Gone, Refused, RetryLater
from superagent.core.ports.forge import Forge, PullRequestFacts, PullState
from superagent.core.tickets import locking, state
from superagent.core.tickets.lifecycle import pull_requests, red_checks
from superagent.core.tickets.merge import approvals, when_ready
from superagent.core.tickets.models import PullRequest
from superagent.core.tickets.speech import caveats
from superagent.work.lease import Lease
from superagent.work.run import Postponed

QUICK_RETRIES = 3
SLOW_RETRY_SECONDS = 600
# A Forge starts to look for a conflict only when it is asked, and sends no event with the result.
SECONDS_BETWEEN_LOOKS = (3, 10, 30, 120)


def reread_pull_request(lease: Lease) -> float | None:
    pull = PullRequest.objects.select_related("thread__source", "ticket__mandate").get(id=int(lease.key))
    try:
        return _reread(pull, lease)
    except RetryLater as outage:
        raise Postponed(outage, outage.seconds) from outage
    except (Gone, Refused) as error:
        if not pull.ticket.is_open:
            return None
        # Work that keeps failing is shown as a problem, which goes away by itself once access is back.
        seconds = SLOW_RETRY_SECONDS if lease.work.failures >= QUICK_RETRIES else None
        raise Postponed(Cause(f"{pull.url}:", error, WorkCause.RESTORE_ACCESS()), seconds) from error


def _reread(pull: PullRequest, lease: Lease) -> float | None:
    forge, known_head = pull.ticket.mandate.forge(), pull.head_sha
    facts = forge.pull_request(pull.thread.key)
    # The head is committed before its checks are read, so a check's event either finds it or comes before that read.
    with lease.atomic(), locking.changing(pull.ticket_id) as ticket:
        pull.refresh_from_db(from_queryset=PullRequest.objects.select_related("thread__source"))
        if pull.head_sha not in {known_head, facts.head}:
            return 0  # a push of our own overtook the read
        pull_requests.record_state(ticket, pull, facts, versions.current().policy)
        if not ticket.is_open or facts.state is not PullState.OPEN or pull.head_sha != facts.head:
            return None
        looks = pull.looks_without_answer = pull.looks_without_answer + 1 if facts.conflicted is None else 0
        pull.save(update_fields=["looks_without_answer"])
    _read_head(pull, forge, facts, lease)
    return SECONDS_BETWEEN_LOOKS[looks - 1] if 0 < looks <= len(SECONDS_BETWEEN_LOOKS) else None


def _read_head(pull: PullRequest, forge: Forge, facts: PullRequestFacts, lease: Lease) -> None:
    checks = forge.checks.of(facts.head)
    changed = not red_checks.is_recorded(pull, checks) or bool(caveats.mended(pull, checks))
    on_base = forge.checks.of(facts.base_sha).failed if changed and checks.failed and facts.base_sha else []
    grounds = approvals.grounds_for_merging(pull, forge, facts, checks)
    if not changed and grounds == pull.grounds:
        return
    with lease.atomic(), locking.changing(pull.ticket_id) as ticket:
        # A push that is under way will cause another read, so nothing is recorded now.
        current = PullRequest.objects.filter(id=pull.id, head_sha=facts.head)
        if state.is_publishing(ticket) or not current.update(grounds=grounds):
            return
        if changed:
            caveats.forget(current.get(), caveats.mended(pull, checks))
            red_checks.record(ticket, current.get(), checks, failed_on_base=on_base)
            caveats.tell(ticket)  # a check that has no round left wakes nobody
        state.save(ticket)
        when_ready.follow_stage(ticket)
