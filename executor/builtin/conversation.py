"""The conversation of the worker or a sub-agent: ask the model, store its answer, run its calls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pydantic_ai import ModelResponse, ToolCallPart, UserPromptPart
from pydantic_ai.tools import ToolDefinition

from executor.builtin.repeated_calls import RepeatedCalls
from executor.context import compaction
from executor.context.history import History
from executor.environment.instructions.directory_notes import as_many_as_fit
from executor.llm.context_size import count_images, without_images, words_of
from executor.llm.metered_calls import Llm, ModelFailure, Prompt, PromptTooLong
from executor.llm.retry import ask
from executor.llm.tool_arguments import BadArguments, parse, schema_of
from executor.tools.batch import Batch
from executor.tools.shell import describe
from executor.tools.tool import Result, Tool, error_result, fit_to_show
from executor.workspace.jobs import Job
from superagent.work.lease import Lease


@dataclass(frozen=True)
class Participant:
    """What sets the worker's conversation apart from a sub-agent's."""

    tools: Mapping[str, type[Tool]]
    perform: Callable[[Tool, ToolCallPart], Result]
    instructions: Callable[[], str]  # asked at each step, so that a team's change takes effect at once
    task: Callable[[], str]  # the first message, which every summary repeats
    directory_notes: Callable[[object], Sequence[str]]  # the instructions for the directory of a call's arguments
    reminder: Callable[[], str] = str  # what else a summary must keep word for word


class ModelConversation:
    def __init__(self, participant: Participant, history: History, llm: Llm, lease: Lease) -> None:
        self._participant, self._history, self._llm, self._lease = participant, history, llm, lease
        self._definitions = [
            ToolDefinition(name=name, description=tool.description(), parameters_json_schema=schema_of(tool))
            for name, tool in participant.tools.items()
        ]
        self._repeats = RepeatedCalls()
        self._directory_notes: list[str] = []  # of the calls since the last step
        self._counted_tokens = 0
        self._sees_images = True
        if not history:
            history.add_text(participant.task())

    def add_ended_jobs(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._history.add_text(fit_to_show(describe(job)))

    def ask(self) -> ModelResponse:
        notes, self._directory_notes = self._directory_notes, []
        prompt = self._prompt_with(notes)
        if compaction.is_due(prompt, self._counted_tokens, self._llm.context_tokens):
            self._compact(self._llm.context_tokens)
            prompt = self._prompt_with(notes)
        try:
            response = ask(self._llm, prompt, self._lease)
        except PromptTooLong:
            # The context is smaller than was thought, and smaller than this prompt.
            response = ask(self._llm, self._compact(prompt.size // compaction.BYTES_PER_TOKEN // 2), self._lease)
        except ModelFailure:
            if not count_images(prompt.messages):
                raise
            self._sees_images = False  # Not every model that cannot see is known as such, and some answer with a 500.
            response = ask(self._llm, self._prompt(), self._lease)
        self._counted_tokens = response.usage.input_tokens + response.usage.output_tokens
        return self._history.add_response(response)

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
        return last

    def _prompt_with(self, notes: Sequence[str]) -> Prompt:
        """Add the notes that the model no longer sees, each as its own message, which no result's limit cuts."""
        if notes:
            parts = (part for message in self._history.stored for part in message.parts)
            in_view = {words_of(part) for part in parts if isinstance(part, UserPromptPart)}
            for text in as_many_as_fit(notes, known=in_view):
                self._history.add_text(text)
        return self._prompt()

    def _prompt(self) -> Prompt:
        messages = self._history.messages if self._sees_images else without_images(self._history.messages)
        return Prompt(self._participant.instructions(), messages, tools=self._definitions)

    def _compact(self, context_tokens: int) -> Prompt:
        messages = self._history.stored
        older = compaction.count_older(messages, context_tokens)
        notes = compaction.notes_on(messages[:older], context_tokens, self._llm, self._lease)
        summary = "\n\n".join(filter(None, [self._participant.task(), notes, self._participant.reminder()]))
        self._history.replace_start(older, summary)
        return self._prompt()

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
        return batch.run(tool, lambda *_: self._participant.perform(tool, call))
