"""A Ticket's turn, as either Executor's loop sees it."""

from contextlib import AbstractContextManager
from functools import partial

from django.db.models import Q, Subquery

from executor.context import briefing
from executor.context.history import History, StepStore
from executor.context.task import Task
from executor.context.ticket_lessons import TicketLessons
from executor.llm import attachments
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.reservations import Payer
from executor.tools import catalogue
from executor.tools.tool import Result, Tool
from executor.workspace.ready_clone import TicketWorkspace
from superagent.core.tickets.spend_caps import Share
from superagent.core.tickets.turn import turns


class TicketTask(Task):
    workspace: TicketWorkspace

    def __init__(self, workspace: TicketWorkspace) -> None:
        self.workspace, self._ticket, self._lease = workspace, workspace.ticket, workspace.lease
        self.lessons = TicketLessons(workspace)

    def open_llm(self) -> AbstractContextManager[Llm]:
        share = Share.INFERRED if self._ticket.mandate.is_inferred else Share.ALL
        return open_llm("worker", self._lease, Payer(share, self._ticket.id))

    def history(self, delegated: str = "") -> History:
        """A sub-agent's history lasts no longer than its Assignment."""
        current = Q(created_at__gte=Subquery(self._ticket.assignments.order_by("-id").values("created_at")[:1]))
        kept_in = StepStore(self._ticket.history, current, on_result=partial(turns.complete_step, self._lease))
        return History(self._lease, kept_in, delegated)

    def perform(self, tool: Tool) -> Result:
        return catalogue.perform(tool, self.workspace)

    def briefing(self) -> str:
        return briefing.mandate(self._ticket)

    def directions(self) -> str:
        return briefing.directions(self._ticket)

    def begin(self, history: History) -> None:
        if not history:
            shown = attachments.of_mandate(self._ticket)
            history.add_text(self.briefing())
            for request in shown:
                history.add(request)

    def read_inputs(self, history: History) -> bool:
        if not turns.has_unread(self._lease):
            return False
        with turns.reading_inputs(self._lease) as inputs:
            history.add_text(briefing.news(inputs))
        for request in attachments.of_inputs(inputs):
            history.add(request)
        return True

    def has_urgent(self) -> bool:
        return turns.has_urgent(self._lease)

    def require_stops_checked(self) -> None:
        turns.require_stops_checked(self._lease)

    def owes_report(self) -> bool:
        return turns.owes_report(self._lease)

    def end_without_report(self) -> None:
        turns.end_without_report(self._lease)

    def lift_waiting(self) -> None:
        turns.lift_waiting(self._lease)

    def end_waiting(self) -> None:
        turns.end_waiting(self._lease)
