"""The conversation of the worker or a sub-agent: ask the model, store its answer, run its calls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pydantic_ai import ModelResponse, ToolCallPart, UserPromptPart
from pydantic_ai.tools import ToolDefinition

from executor.builtin.repeated_calls import RepeatedCalls
from executor.context import compaction
from executor.context.history import History
from executor.context.lesson_feed import LessonFeed, told_in
from executor.environment.instructions.directory_notes import as_many_as_fit
from executor.llm.context_size import BYTES_PER_TOKEN, size_of, words_of
from executor.llm.failures import Fault, ModelFailure
from executor.llm.metered_calls import Llm
from executor.llm.prompt import Prompt
from executor.llm.retry import ask
from executor.llm.tool_arguments import BadArguments, parse, schema_of
from executor.tools.batch import Batch
from executor.tools.shell import describe
from executor.tools.tool import Result, Tool, error_result, fit_to_show
from executor.workspace.jobs import Job
from superagent.core.tickets.spend_caps import TicketCapReached

MOST_SQUEEZES = 4  # each halves the room into which the history is summarised
SMALLEST_ROOM = 500
# A summary is worth its cost if this share of a cap is left, and the history has this many tokens.
WORTH_GOING_ON, LONG_HISTORY = 0.1, 6000


@dataclass(frozen=True)
class Participant:
    """What sets the worker's conversation apart from a sub-agent's."""

    tools: Mapping[str, type[Tool]]
    perform: Callable[[Tool, ToolCallPart], Result]
    instructions: Callable[[], str]  # asked at each step, so that a team's change takes effect at once
    task: Callable[[], str]  # the first message, which every summary repeats
    directory_notes: Callable[[object], Sequence[str]]  # the instructions for the directory of a call's arguments
    lessons: LessonFeed
    before_step: Callable[[], None]  # raises if the step must wait
    reminder: Callable[[], str] = str  # what else a summary must keep word for word


def definitions_of(tools: Mapping[str, type[Tool]]) -> list[ToolDefinition]:
    return [
        ToolDefinition(name=name, description=tool.description(), parameters_json_schema=schema_of(tool))
        for name, tool in tools.items()
    ]


class ModelConversation:
    def __init__(self, participant: Participant, history: History, llm: Llm) -> None:
        self._participant, self._history, self._llm = participant, history, llm
        self._definitions = definitions_of(participant.tools)
        self._repeats = RepeatedCalls()
        self._directory_notes: list[str] = []  # of the calls since the last step
        if not history:
            history.add_text(participant.task())
        if lessons := participant.lessons.for_turn(told_in(history.stored)):
            history.add_text(lessons)

    def add_ended_jobs(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._history.add_text(fit_to_show(describe(job)))

    def ask(self) -> ModelResponse:
        """Take a step. A history that is too long for the context, or too dear for the cap, is summarised first."""
        self._participant.before_step()
        notes, self._directory_notes = self._directory_notes, []
        prompt = self._prompt_with(notes)
        room = self._llm.context_tokens if compaction.is_due(prompt, self._llm) else 0
        for squeezes in range(MOST_SQUEEZES + 1):
            try:
                if room:
                    self._compact(room, self._llm.context_tokens // 2 ** max(squeezes - 1, 0))
                    prompt = self._prompt_with(notes)
                return self._history.add_response(ask(self._llm, prompt))
            except (ModelFailure, TicketCapReached) as limit:
                if squeezes == MOST_SQUEEZES or not _summary_may_help(limit, prompt):
                    raise
                room = max(min(room or self._llm.context_tokens, prompt.size // BYTES_PER_TOKEN) // 2, SMALLEST_ROOM)
        raise AssertionError("the last round returns or raises")

    def run_calls(self, response: ModelResponse, batch: Batch) -> Result:
        """Run the calls in order until a call ends the turn. Returns the result of the last call that ran."""
        last = Result("")
        for call in response.tool_calls:
            if last.ends_turn:
                self._history.add_result(call, Result("Not run: your report had ended the run."))
            else:
                last = self._run(call, batch, was_cut=response.finish_reason == "length")
                self._history.add_result(call, self._repeats.note(call, last))
                self._directory_notes += self._participant.directory_notes(call.args)
        self._add_lessons(response.tool_calls)
        return last

    def _add_lessons(self, calls: Sequence[ToolCallPart]) -> None:
        feed = self._participant.lessons
        if feed.are_any and (lessons := feed.for_calls([each.args for each in calls], told_in(self._history.stored))):
            self._history.add_text(lessons)

    def _prompt_with(self, notes: Sequence[str]) -> Prompt:
        """Add the notes that the model no longer sees, each as its own message, which no result's limit cuts."""
        if notes:
            parts = (part for message in self._history.stored for part in message.parts)
            in_view = {words_of(part) for part in parts if isinstance(part, UserPromptPart)}
            for text in as_many_as_fit(notes, known=in_view):
                self._history.add_text(text)
        return Prompt(self._participant.instructions(), self._history.messages, tools=self._definitions)

    def _compact(self, room: int, room_to_repeat: int) -> None:
        """The task gives way later than the steps do, as only its own words will do."""
        messages = self._history.stored
        older = compaction.count_older(messages, room)
        notes = compaction.notes_on(messages[:older], room, self._llm)
        task, reminder = (
            compaction.repeated(text(), room_to_repeat) for text in (self._participant.task, self._participant.reminder)
        )
        lessons = self._participant.lessons.for_summary(told_in(messages[:older]), told_in(messages[older:]))
        self._history.replace_start(older, "\n\n".join(filter(None, [task, lessons, notes, reminder])))

    def _run(self, call: ToolCallPart, batch: Batch, *, was_cut: bool) -> Result:
        if call.tool_name not in self._participant.tools:
            batch.note_failure(call.tool_name)
            return error_result(f"there is no such tool. You have: {', '.join(self._participant.tools)}.")
        try:
            tool = parse(self._participant.tools[call.tool_name], call)
        except BadArguments as error:
            batch.note_failure(call.tool_name)
            advice = " Your answer was cut off at its length limit: write less at a time." if was_cut else ""
            return error_result(f"{error}{advice}")
        return batch.run(tool, lambda _: self._participant.perform(tool, call))


def _summary_may_help(limit: ModelFailure | TicketCapReached, prompt: Prompt) -> bool:
    if isinstance(limit, ModelFailure):
        return limit.fault is Fault.TOO_LONG
    is_worth_it = prompt.has_steps and limit.unspent > WORTH_GOING_ON
    return is_worth_it and size_of(prompt.messages) > LONG_HISTORY * BYTES_PER_TOKEN
