"""Keeping a pull request's red checks on record, and telling its worker of each failure once."""

from collections.abc import Collection, Sequence
from uuid import uuid4

from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.ports.checks import Check, CheckList, CheckState
from superagent.core.ports.events import Value
from superagent.core.tickets.inbox import inputs, rounds
from superagent.core.tickets.lifecycle import end_ticket, reports, wake_worker
from superagent.core.tickets.models import Input, PullRequest, Ticket
from superagent.core.tickets.stage import Status
from superagent.work.models import Priority

CI = "CI"
MOST_NAMED = 10
MOST_EXPLAINED = 5
LONGEST_EXPLANATION = 300


class _Told(Value):
    """A failure on the pull request's head that is in a note for the worker."""

    name: str
    handle: str
    ended: str
    note: int  # the Input's id
    has_passed: bool = False  # since then

    def is_of(self, check: Check) -> bool:
        return self.name == check.name and not self.has_passed and check.is_result(self.handle, self.ended)


def is_recorded(pull: PullRequest, checks: CheckList) -> bool:
    """Returns whether recording these checks of the pull request's head would change nothing."""
    told = _told(pull, checks)
    return pull.red_checks == _names(checks.failed) and not _untold(checks, told) and not _recovered(checks, told)


def record(ticket: Ticket, pull: PullRequest, checks: CheckList, *, failed_on_base: Sequence[Check]) -> None:
    """Record the checks of the head of a locked Ticket's pull request. A failure is never withheld.

    A note that the worker has not read is written anew, so it reads one note, of what is red by then.
    """
    if not (ticket.is_open and ticket.open_pull_request):
        return
    told = _told(pull, checks)
    unread = ticket.inputs.filter(state=Input.State.UNREAD, id__in=[each.note for each in told])
    unread_ids = set(unread.values_list("id", flat=True))
    told = [each for each in told if each.note not in unread_ids]
    unread.delete()
    if recovered := _recovered(checks, told):
        told = [each.model_copy(update={"has_passed": True}) if each.name in recovered else each for each in told]
        _tell_of_recovery(ticket, pull, recovered)
    if news := _untold(checks, told):
        note = _tell_of_failures(ticket, pull, news, {each.name for each in told}, failed_on_base)
        told += [_Told(name=each.name, handle=each.handle, ended=each.ended, note=note.id) for each in news]
    elif unread_ids:
        _call_off_turn(ticket)
    pull.red_checks, pull.told_checks = _names(checks.failed), [each.model_dump() for each in told]
    pull.save(update_fields=["red_checks", "told_checks"])


def forget(ticket: Ticket, pull: PullRequest) -> None:
    """Forget what failed on the head of a locked Ticket's pull request, because the head has moved."""
    ticket.inputs.filter(kind=Input.Kind.CHECK, state=Input.State.UNREAD).delete()
    pull.red_checks, pull.told_checks = [], []
    pull.save(update_fields=["red_checks", "told_checks"])


def _told(pull: PullRequest, checks: CheckList) -> list[_Told]:
    if pull.told_checks or not checks.failed:
        return [_Told.model_validate(each) for each in pull.told_checks]
    # A stored note may be about one check, which its key then names.
    notes = dict(Input.objects.filter(ticket=pull.ticket_id, kind=Input.Kind.CHECK).values_list("key", "id"))
    named = [(each, notes.get(f"check {pull.head_sha} {each.name[:400]}")) for each in checks.failed]
    return [_Told(name=each.name, handle=each.handle, ended=each.ended, note=note) for each, note in named if note]


def _untold(checks: CheckList, told: Sequence[_Told]) -> list[Check]:
    return [check for check in checks.failed if not any(each.is_of(check) for each in told)]


def _recovered(checks: CheckList, told: Sequence[_Told]) -> list[str]:
    """Returns the names of the checks that the worker knows as red, and that pass now."""
    passed = {each.name for each in checks.checks if each.state is CheckState.PASSED}
    unsettled = {each.name for each in checks.checks if each.state in {CheckState.FAILED, CheckState.PENDING}}
    return sorted({each.name for each in told if not each.has_passed} & (passed - unsettled))


def _tell_of_failures(
    ticket: Ticket, pull: PullRequest, news: Sequence[Check], known: Collection[str], failed_on_base: Sequence[Check]
) -> Input:
    on_base = {(each.name, each.reason) for each in failed_on_base}
    inherited = [each for each in news if (each.name, each.reason) in on_base]
    is_repeat = all(each.name in known for each in news)
    names = _names(news)
    lines = [f"{_the_checks(names)} failed{' again' if is_repeat else ''} on {pull.head_sha}."]
    if inherited:
        fails = "fails" if len(_names(inherited)) == 1 else "fail"
        lines.append(
            f"{_the_checks(_names(inherited))} also {fails} on the base branch, so that may not be yours to fix."
        )
    lines += [*_explanations(news), "`read_checks` shows why."]
    note = Input.objects.create(
        ticket=ticket,
        kind=Input.Kind.CHECK,
        key=rounds.check_key(pull.head_sha, uuid4().hex, is_repeat=is_repeat),
        note="\n".join(lines),
        listed=True,
        party=CI if is_repeat or len(inherited) < len(news) else "",
    )
    wake_worker.wake_unless_blocked(ticket)
    return note


def _explanations(news: Sequence[Check]) -> list[str]:
    """Returns a line for each unusual way in which checks failed, with what the first of them says."""
    ways: dict[str, list[Check]] = {}
    for check in news:
        if check.reason:
            ways.setdefault(check.reason, []).append(check)
    lines = []
    for reason, checks in list(ways.items())[:MOST_EXPLAINED]:
        said = one_line(redact(checks[0].output), LONGEST_EXPLANATION)
        lines.append(f"{_the_checks(_names(checks))}: {reason}" + (f" It says {said!r}." if said else ""))
    return lines


def _tell_of_recovery(ticket: Ticket, pull: PullRequest, names: Sequence[str]) -> None:
    """Only a worker that waits is woken for this, as the rerun may be what it waits for."""
    inputs.leave_note(ticket, f"{_the_checks(names)} ran again on {pull.head_sha}, and passed.")
    if ticket.status is Status.WAITING and not ticket.question:
        wake_worker.queue_turn(ticket, Priority.WAKE)


def _call_off_turn(ticket: Ticket) -> None:
    """Make the Ticket ready again, if it was woken only for failures that were over before its turn began."""
    last = ticket.reports.order_by("id").last()
    was_ready = last and last.status == Status.READY and not ticket.question
    is_needless = ticket.live_assignments.filter(started_at=None).exists() and not inputs.readable(ticket).exists()
    if was_ready and is_needless and reports.restore_earlier_state(ticket):
        end_ticket.halt(ticket)


def _names(checks: Sequence[Check]) -> list[str]:
    return sorted({each.name for each in checks})


def _the_checks(names: Sequence[str]) -> str:
    listed = ", ".join(repr(one_line(each, 200)) for each in names[:MOST_NAMED])
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return f"The check {listed}" if len(names) == 1 else f"The checks {listed}{more}"
