"""Bad news about a pull request that was called ready: the worker's caveats, red checks and a conflict.

Code cannot tell a caveat from other prose, so what the worker writes after a red check or a conflict counts as one.
"""

from datetime import timedelta

from django.utils import timezone

from superagent.config.text import one_line
from superagent.core.effects import outbox
from superagent.core.effects.actions import Say
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.checks import CheckList, CheckState
from superagent.core.tickets.models import Input, PullRequest, Ticket
from superagent.core.tickets.speech import awaited_replies, wording
from superagent.core.tickets.stage import AssignmentState, Status

CONFLICT = "conflict"
MOST_NAMED = 10
LONGEST_NAME = 100
LONGEST_LAG = timedelta(minutes=5)


def of_report(ticket: Ticket, status: Status, summary: str, caveat: str) -> str:
    """Returns the words of the worker's coming Report that are news for the reviewer."""
    pull = ticket.open_pull_request
    leaves_trouble = status is Status.DROPPED and pull and _trouble(pull)
    words = [summary if (status is Status.READY or leaves_trouble) and _was_sent_back(ticket) else "", caveat]
    return "\n\n".join(_unsaid(ticket, words))


def name_trouble(pull: PullRequest) -> str:
    """Returns the sentences on what is wrong with the head, for a message that goes out. It then counts as told."""
    if lags(pull):
        return ""
    pull.trouble_told = _trouble(pull)
    pull.save(update_fields=["trouble_told"])
    names = [f"`{one_line(name, LONGEST_NAME).replace('`', ' ')}`" for name in pull.red_checks[:MOST_NAMED]]
    if more := len(pull.red_checks) - len(names):
        names.append(wording.MORE_CHECKS.format(count=more))
    red = wording.RED_CHECKS.format(names=", ".join(names)) if names else ""
    return f"{red} {wording.CONFLICTS.format(base=pull.base) if _conflicts(pull) else ''}".strip()


def tell(ticket: Ticket) -> None:
    """Post on the locked Ticket's pull request what its reviewer does not know yet. Safe to repeat."""
    pull = ticket.open_pull_request
    if not pull or not _is_left_to_the_reviewer(ticket, pull):
        return
    # A block or a failure is posted itself, and outdates what came before it.
    last_stuck = ticket.reports.filter(status__in=[Status.BLOCKED, Status.FAILED]).order_by("id").last()
    reports = ticket.reports.filter(id__gt=last_stuck.id if last_stuck else 0).exclude(caveat="").order_by("id")
    lines = _unsaid(ticket, list(reports.values_list("caveat", flat=True)))
    # A caveat may be outdated after the next turn, and the host's own news has to wait for that turn.
    if set(_trouble(pull)) - set(pull.trouble_told) and not ticket.live_assignments.exists():
        lines.append(name_trouble(pull))
    if lines:
        allowance = f"{ticket.id}:{ticket.effects.filter(purpose=Purpose.CAVEAT).count()}"
        outbox.enqueue_in(pull.thread_id, Say(text="\n\n".join(lines)), Purpose.CAVEAT, allowance, ticket_id=ticket.id)


def mended(pull: PullRequest, checks: CheckList) -> set[str]:
    """Returns the red checks that the reviewer was told of, and that have passed since."""
    passed = {each.name for each in checks.checks if each.state is CheckState.PASSED}
    return {f"check {name}" for name in passed - {each.name for each in checks.failed}} & set(pull.trouble_told)


def forget(pull: PullRequest, over: set[str]) -> None:
    """Have trouble that is over told again if it comes back."""
    if over.intersection(pull.trouble_told):
        pull.trouble_told = [each for each in pull.trouble_told if each not in over]
        pull.save(update_fields=["trouble_told"])


def _is_left_to_the_reviewer(ticket: Ticket, pull: PullRequest) -> bool:
    """Returns whether the pull request was called ready, and no running turn and no push is changing it."""
    if not ticket.is_open or ticket.is_stuck or ticket.question or ticket.unpublished or pull.is_unfinished:
        return False
    pushing = ticket.effects.filter(purpose=Purpose.PUBLICATION, state=Effect.State.PENDING)
    is_at_work = ticket.assignments.filter(state=AssignmentState.RUNNING).exists() or pushing.exists()
    return not is_at_work and ticket.reports.filter(status=Status.READY).exists()


def _was_sent_back(ticket: Ticket) -> bool:
    """Returns whether the worker has read of a red check or a conflict since it last left the work to the reviewer."""
    last = ticket.reports.filter(status__in=[Status.READY, Status.DROPPED]).order_by("id").last()
    kinds = [Input.Kind.CHECK, Input.Kind.CONFLICT]
    return last is not None and awaited_replies.read_since(ticket, last).filter(kind__in=kinds).exists()


def _unsaid(ticket: Ticket, texts: list[str]) -> list[str]:
    """Returns the texts that no message of the Ticket has as whole paragraphs, each once."""
    if not (distinct := list(dict.fromkeys(filter(None, texts)))):
        return []
    said = [each["text"] for each in ticket.effects.filter(payload__do="say").values_list("payload", flat=True)]
    return [text for text in distinct if not any(f"\n\n{text}\n\n" in f"\n\n{each}\n\n" for each in said)]


def lags(pull: PullRequest) -> bool:
    """Returns whether the Forge still shows the head from before the latest push, as it may for a while."""
    pushes = Effect.objects.filter(ticket_id=pull.ticket_id, payload__do="push", state=Effect.State.SENT)
    latest = pushes.filter(ended_at__gt=timezone.now() - LONGEST_LAG).order_by("id").last()
    return latest is not None and latest.payload.get("previous") == pull.head_sha


def _trouble(pull: PullRequest) -> list[str]:
    if not (pull.red_checks or pull.conflicted) or lags(pull):
        return []
    return [*(f"check {name}" for name in pull.red_checks), *([CONFLICT] if _conflicts(pull) else [])]


def _conflicts(pull: PullRequest) -> bool:
    """`conflicted` alone still stands after a merge was pushed, until the Forge has looked at the new head."""
    return pull.conflicted and pull.conflicted_head == pull.head_sha
