"""What a worker works for, as each Executor's loop sees it: a Ticket in its turn, or a rehearsal's case."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager

from executor.context import compaction
from executor.context.history import History
from executor.context.lesson_feed import LessonFeed, told_in
from executor.llm.metered_calls import Llm
from executor.tools.tool import Result, Tool
from executor.workspace.workspace import Workspace

REMINDER = "Nobody sees a plain reply. Go on with your tools, or call `report` to say where the work stands."


class Task(ABC):
    workspace: Workspace
    lessons = LessonFeed()

    @abstractmethod
    def open_llm(self) -> AbstractContextManager[Llm]:
        """Opens the model, with the caps that its calls count against."""

    @abstractmethod
    def history(self, delegated: str = "") -> History: ...

    @abstractmethod
    def perform(self, tool: Tool) -> Result: ...

    @abstractmethod
    def briefing(self) -> str:
        """Returns the first message, which every summary repeats."""

    @abstractmethod
    def directions(self) -> str:
        """Returns what else a summary must keep word for word."""

    @abstractmethod
    def begin(self, history: History) -> None:
        """Give an empty history its first messages."""

    @abstractmethod
    def read_inputs(self, history: History) -> bool:
        """Add what is unread to the history, and return whether there was any."""

    @abstractmethod
    def has_urgent(self) -> bool:
        """Whether something unread is worth interrupting an outside agent for."""

    @abstractmethod
    def require_stops_checked(self) -> None:
        """Raises ModelUnavailable while nobody can read a message that may stop the work."""

    @abstractmethod
    def owes_report(self) -> bool: ...

    @abstractmethod
    def end_without_report(self) -> None: ...

    @abstractmethod
    def lift_waiting(self) -> None:
        """Note that what the worker waited for has come."""

    @abstractmethod
    def end_waiting(self) -> None:
        """End the run, because what the worker waited for never came."""

    def start_afresh(self, history: History, llm: Llm) -> None:
        """Summarise all but the unanswered messages, for a worker that cannot resume the conversation."""
        if older := history.answered_count:
            notes = compaction.notes_on(history.stored[:older], llm.context_tokens, llm)
            lessons = self.lessons.for_summary(told_in(history.stored[:older]), told_in(history.stored[older:]))
            history.replace_start(
                older, "\n\n".join(filter(None, [self.briefing(), lessons, notes, self.directions()]))
            )
