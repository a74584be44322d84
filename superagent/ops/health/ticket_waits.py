"""What a Ticket waits for, other than a person."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import redis
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from superagent.config import store
from superagent.config.causes import Cause
from superagent.core.effects.models import Effect
from superagent.core.ports import model_outage
from superagent.core.tickets import spend_caps
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage
from superagent.ops.health import daily_cap
from superagent.work import readiness
from superagent.work.models import Work
from superagent.work.pause import is_paused
from superagent.work.queues import Queue


class WaitKind(StrEnum):
    PAUSE = "pause"
    MODEL = "model"
    DAILY_CAP = "daily_cap"
    RETRY = "retry"
    ROLE = "role"
    SLOT = "slot"
    START = "start"
    SET_UP = "set_up"
    COMMANDS = "commands"
    SENDING = "sending"


@dataclass(frozen=True)
class Wait:
    kind: WaitKind
    what: str  # one sentence, short enough for a row of a list
    remedy: str = ""  # what ends the wait
    error: str = ""  # the stored error of the last try
    setting: str = ""  # the key in the configuration that may end it


class Waits:
    """Answers for any number of Tickets from one reading of the stored work."""

    def of(self, ticket: Ticket) -> Wait | None:
        if not ticket.is_open:
            return None
        turn, is_sending = self._turns.get(str(ticket.id)), ticket.id in self._unsent
        is_running = bool(turn and turn.lease_until and turn.lease_until > timezone.now())
        is_queued = not is_running and (turn is not None or ticket.stage == Stage.QUEUED)
        if self._is_paused and (is_running or is_queued or is_sending):
            return _for_pause(is_running=is_running)
        if is_queued:
            return (turn and _put_off(turn)) or self._for_role(Queue.TURNS) or self._for_slot()
        if error := self._unsent.get(ticket.id):
            return Wait(WaitKind.SENDING, _("Its messages or commits are not getting out."), _tried_again(), error)
        if is_running and not ticket.steps:
            return Wait(WaitKind.SET_UP, _("It waits for the set-up of its repository."))
        if is_running and ticket.stage == Stage.IDLE:
            return Wait(WaitKind.COMMANDS, _("It waits for its commands to end."))
        if is_sending and not is_running:
            return self._for_role(Queue.SHORT) or Wait(WaitKind.SENDING, _("Its messages or commits are being sent."))
        return None

    def of_slotless(self, work: Work) -> Wait | None:
        """For work that is no Ticket's and needs no slot, such as a rehearsal."""
        is_running = bool(work.lease_until and work.lease_until > timezone.now())
        if self._is_paused:
            return _for_pause(is_running=is_running)
        if is_running:
            return None
        return _put_off(work) or self._for_role(Queue(work.queue)) or Wait(WaitKind.START, _("It starts in a moment."))

    def _for_role(self, queue: Queue) -> Wait | None:
        try:
            silent = self._silent_queues
        except redis.RedisError:
            return Wait(WaitKind.ROLE, _("It waits for Redis, which does not answer."))
        if queue not in silent:
            return None
        if queue is Queue.TURNS:
            what, remedy = _("It waits because no executor is running."), _("Start one with: superagent executor")
        else:
            what, remedy = _("It waits because no worker is running."), _("Start one with: superagent worker")
        if len(silent) == len(Queue):
            remedy = _("Start the scheduler, a worker and an executor.")
        return Wait(WaitKind.ROLE, what, remedy)

    def _for_slot(self) -> Wait:
        busy = sum(each.slot is not None for each in self._work)
        if busy < self._slots:
            return Wait(WaitKind.START, _("A slot is free, and it starts in a moment."))
        remedy = _("Busy slots: %(busy)d of %(slots)d.") % {"busy": busy, "slots": self._slots}
        return Wait(WaitKind.SLOT, _("It waits for a free slot."), remedy, setting="execution.max_workers")

    @cached_property
    def _work(self) -> list[Work]:
        return list(Work.objects.filter(Q(kind="turn") | Q(slot__isnull=False)))

    @cached_property
    def _turns(self) -> dict[str, Work]:
        return {each.key: each for each in self._work if each.kind == "turn"}

    @cached_property
    def _unsent(self) -> dict[int | None, Cause]:
        """The Tickets with pending Effects, each with an error if one of those has any."""
        pending = Effect.objects.filter(state=Effect.State.PENDING, ticket_id__isnull=False)
        return dict(sorted(pending.values_list("ticket_id", "error"), key=lambda row: bool(row[1])))

    @cached_property
    def _is_paused(self) -> bool:
        return is_paused()

    @cached_property
    def _silent_queues(self) -> list[Queue]:
        return readiness.silent_queues()

    @cached_property
    def _slots(self) -> int:
        return store.current().execution.max_workers


def _for_pause(*, is_running: bool) -> Wait:
    if is_running:
        return Wait(WaitKind.PAUSE, _("Work is paused, so it rests after this step."))
    return Wait(WaitKind.PAUSE, _("Work is paused."), _("It goes on by itself when work is resumed."))


def _put_off(turn: Work) -> Wait | None:
    error = turn.error
    if daily_cap.holds(turn):
        what = _("It waits because today's spending cap is reached.")
        return Wait(WaitKind.DAILY_CAP, what, daily_cap.remedy(error), setting=daily_cap.setting(error))
    if model_outage.is_waiting(turn):
        what, remedy = Cause(error.clauses[:1]).worded(), Cause(error.clauses[1:]).worded()
        return Wait(WaitKind.MODEL, what, remedy, setting="models")
    if error and not spend_caps.is_daily_cap(error):
        return Wait(WaitKind.RETRY, _("It cannot go on at the moment."), _tried_again(), error)
    return None


def _tried_again() -> str:
    return _("It is tried again by itself.")
