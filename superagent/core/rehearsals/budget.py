"""What one case's model calls count against: a Ticket's caps, and its rehearsal's limit."""

from django.db.models import F

from superagent.config import store
from superagent.core.ports.budget import BudgetSpent
from superagent.core.quality.trials import TrialBudget
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.causes import RehearsalCause, Verdict
from superagent.core.rehearsals.measured_worker import MeasuredWorker
from superagent.core.rehearsals.models import Case
from superagent.core.tickets.spend_caps import MICRO, TicketCapReached, unspent_share


class RehearsalMustEnd(TicketCapReached):
    """No call may be made for any case. Every Executor comes to rest for it as it does at a Ticket's cap."""


class CaseBudget(TrialBudget):
    """It is kept on the rows, in the ledger's transactions, so it holds through a kill."""

    def __init__(self, case: Case) -> None:
        super().__init__(0, 0, trial_id=case.rehearsal_id)
        self._case, self._rehearsal = Case.objects.filter(id=case.id), case.rehearsal

    def require_room(self, micro_usd: int, tokens: int) -> None:
        worker = MeasuredWorker.configured_for(runs.settings_of(self._rehearsal))
        if not worker or worker.worker_digest != self._rehearsal.worker_digest:
            raise RehearsalMustEnd(RehearsalCause.WORKER_CHANGED())
        caps, spent = store.current().execution, self._case.values("steps", "micro_usd", "tokens").get()
        if spent["steps"] >= caps.ticket_steps:
            raise TicketCapReached(Verdict.WORKER_AT_CAP(setting="ticket_steps"))
        for setting, so_far, more, cap in (
            ("ticket_usd", spent["micro_usd"], micro_usd, caps.ticket_usd * MICRO),
            ("ticket_tokens", spent["tokens"], tokens, caps.ticket_tokens),
        ):
            if so_far + more > cap:
                raise TicketCapReached(Verdict.WORKER_AT_CAP(setting=setting), unspent_share(so_far, cap))
        try:
            super().require_room(micro_usd, tokens)
        except BudgetSpent as limit:
            raise RehearsalMustEnd(*limit.args) from limit

    def add(self, micro_usd: int, tokens: int, steps: int = 0) -> None:
        super().add(micro_usd, tokens)
        self._case.update(micro_usd=F("micro_usd") + micro_usd, tokens=F("tokens") + tokens, steps=F("steps") + steps)
