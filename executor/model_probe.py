"""The test of a model, for `doctor` and the checklist. It asks what work will ask, through the same calls."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

from executor.builtin.conversation import definitions_of
from executor.builtin.worker import WORKERS_TOOLS
from executor.causes import ExecutorCause, ModelTestCause
from executor.evals import answer_schemas, assessor, question
from executor.llm import limits, outages, prices, retry
from executor.llm.failures import ModelFailure
from executor.llm.limits import Limits
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.prompt import Prompt
from executor.llm.reservations import Payer
from executor.llm.tool_arguments import BadArguments
from executor.models import ModelRecord
from prompts import assembly
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import ModelRole, ModelSettings
from superagent.core.evals.run import MOST_TRIES
from superagent.core.ports.assessor import Action, Inquiry, InvalidAnswer
from superagent.core.ports.diagnostics import Grade, ProbeFinding
from superagent.core.ports.snapshot import Said, Snapshot
from superagent.core.tickets.spend_caps import DailyCapReached, Share
from superagent.work.lease import RowlessLease

REQUEST = Said(author="a teammate", listed=True, text="Please fix the typo in the README's title.")
CASE = Snapshot(thread="test/model#1", title="A typo in the README", repository="test/model", requests=(REQUEST,))
TASK = "This is a test of the connection, with no work to do. Call `shell` with the command `echo ready`."
FOLLOW_UP = "A note from the host: the test goes on. Answer with one word."
# Each of these is one token for any model, so a lower count shows that the prompt was cut.
WORDS = ("the", "and", "red", "sun", "cat", "dog", "map", "box", "sea", "day", "old", "new", "run", "top", "key", "car")
LONG_PROMPT_TOKENS = 16_000
COMFORTABLE_CONTEXT = 32_000


class _Failed(Exception):
    """A step of the test failed. The message says which, and why."""


def probe_model(*roles: ModelRole) -> Iterator[ProbeFinding]:
    """Test the one model that these roles share. What was learned of it is forgotten first, and learned anew."""
    lease = RowlessLease("probe")
    with open_llm(roles[-1], lease, Payer(Share.ALL)) as llm:
        test = _Test(llm)
        limits.remember(ModelRecord.of(llm.settings), Limits())
        try:
            findings = list(test.run(roles))
        except _Failed as failure:
            yield ProbeFinding(Grade.FAILED, Cause(failure))
            return
        outages.end(ModelRecord.of(llm.settings), lease)
    yield from findings


@dataclass
class _Test:
    llm: Llm
    shortest: int = 0  # the provider's count of the first, tiny prompt

    @property
    def name(self) -> str:
        return self.llm.settings.name

    def run(self, roles: tuple[ModelRole, ...]) -> Iterator[ProbeFinding]:
        self.shortest = self._ask(ModelTestCause.FIRST_STEP, outages.PROBE, outages.PROBE_SECONDS).usage.input_tokens
        if "eval" in roles:
            self._eval()
        answers = self._work() if "worker" in roles else []
        if answers and not answers[0].tool_calls:
            # If it has called an Eval's tool, it only chose not to this time.
            grade = Grade.WARNING if "eval" in roles else Grade.FAILED
            yield ProbeFinding(grade, Cause(ModelTestCause.TOOLS_STEP(name=self.name), ExecutorCause.NO_TOOL_CALLED()))
        else:
            yield ProbeFinding(Grade.OK, ModelTestCause.MODEL_WORKS(name=self.name))
        yield _price(self.llm.settings)
        if answers:
            yield self._context(max(each.usage.input_tokens for each in answers))
            yield self._cache(answers)

    def _eval(self) -> None:
        """Route a made-up request, with as many tries as an Eval has."""
        inquiry = Inquiry(CASE, (), (), self.llm.lease, store.current().execution.eval_timeout_seconds)
        tool = assessor.routing_tool(inquiry, [each for each in Action if each is not Action.ATTACH])
        for _ in range(MOST_TRIES):
            prompt = Prompt(assembly.routing_instructions(), question.messages(inquiry, None), answer_with=tool)
            answer = self._ask(ModelTestCause.EVAL_STEP, prompt, inquiry.timeout_seconds)
            try:
                assessor.read_answer(answer, tool, answer_schemas.Route)
                return
            except BadArguments as error:
                inquiry = replace(inquiry, refused=str(error))
        why = InvalidAnswer(inquiry.refused) if answer.tool_calls else ExecutorCause.NO_TOOL_CALLED()
        raise _Failed(Cause(ModelTestCause.EVAL_STEP(name=self.name), why))

    def _work(self) -> list[ModelResponse]:
        """Returns the answers in one conversation with a worker's instructions and tools. No tool is run."""
        answers: list[ModelResponse] = []
        prompt = Prompt(assembly.worker_instructions(), [], definitions_of(WORKERS_TOOLS))

        def step(which: ModelTestCause, text: str) -> None:
            nonlocal prompt
            earlier = _with_results(answers[-1], must_call=len(answers) == 1) if answers else []
            prompt = replace(prompt, messages=[*prompt.messages, *earlier, ModelRequest.user_text_prompt(text)])
            answers.append(self._ask(which, prompt, self.llm.settings.timeout_seconds))

        step(ModelTestCause.TOOLS_STEP, TASK)
        step(ModelTestCause.FOLLOW_UP_STEP, FOLLOW_UP)
        before = prompt
        for _ in range(MOST_TRIES):
            room = self.llm.context_tokens * 2 // 3 - before.tokens(self.name).likely - answers[-1].usage.output_tokens
            words = random.Random(0).choices(WORDS, k=max(min(LONG_PROMPT_TOKENS, room), 0))
            context_tokens, prompt = self.llm.context_tokens, before
            try:
                step(ModelTestCause.LONG_STEP, f"{' '.join(words)}\n\n{FOLLOW_UP}")
                break
            except _Failed:
                if self.llm.context_tokens == context_tokens:  # otherwise it has just stated its context
                    raise
        self._require_whole(answers[-2], answers[-1], len(words))
        if not any(each.usage.cache_read_tokens for each in answers):  # some caches keep only a long prompt
            step(ModelTestCause.LONG_STEP, FOLLOW_UP)
        return answers

    def _require_whole(self, before: ModelResponse, after: ModelResponse, words: int) -> None:
        """Fail if the provider's count has not grown by the words that were added."""
        counted, was = after.usage.input_tokens, before.usage.input_tokens
        counts_tokens = max(counted, was) > max(self.shortest * 3, limits.SMALLEST_CONTEXT)
        if counts_tokens and counted - was < words * 0.8:
            self.llm.learn(Limits(context_tokens=(size := max(counted, was)), cuts_in_silence=True))
            raise _Failed(
                Cause(ModelTestCause.LONG_STEP(name=self.name), ExecutorCause.CUT_IN_SILENCE(tokens=f"{size:,}"))
            )

    def _ask(self, step: ModelTestCause, prompt: Prompt, seconds: float) -> ModelResponse:
        try:
            return retry.with_room_to_answer(self.llm, prompt, seconds)
        except ModelFailure as failure:
            raise _Failed(Cause(step(name=self.name), failure)) from failure
        except DailyCapReached as cap:
            raise _Failed(Cause(step(name=self.name), ExecutorCause.NO_ROOM_TODAY())) from cap

    def _context(self, taken: int) -> ProbeFinding:
        connection = self.llm.connection
        is_known = connection.settings.context_tokens or connection.limits.context_tokens or connection.listed_context
        code = ModelTestCause.CONTEXT_KNOWN if is_known else ModelTestCause.CONTEXT_ASSUMED
        size = f"{connection.context_tokens:,}"
        found = code(name=self.name, tokens=size, taken=f"{taken:,}")
        if connection.context_tokens < COMFORTABLE_CONTEXT:
            remedy = connection.limits.cuts_in_silence and ExecutorCause.CUT_IN_SILENCE(tokens=size)
            return ProbeFinding(Grade.WARNING, Cause(found, ModelTestCause.CONTEXT_SMALL(), remedy or ""))
        return ProbeFinding(Grade.OK, found)

    def _cache(self, answers: list[ModelResponse]) -> ProbeFinding:
        best = max((each.usage for each in answers), key=lambda usage: usage.cache_read_tokens)
        if best.cache_read_tokens:
            counts = {"cached": f"{best.cache_read_tokens:,}", "taken": f"{best.input_tokens:,}"}
            return ProbeFinding(Grade.OK, ModelTestCause.CACHE_HITS(name=self.name, **counts))
        rates = prices.rates_of(self.llm.settings)
        would_save = rates and rates.cached_input < rates.input
        return ProbeFinding(Grade.WARNING if would_save else Grade.OK, ModelTestCause.CACHE_MISSES(name=self.name))


def _price(model: ModelSettings) -> ProbeFinding:
    if not (prices.is_priced(model) and (rates := prices.rates_of(model))):
        return ProbeFinding(Grade.WARNING, ModelTestCause.UNPRICED(name=model.name))
    shown = {"input": f"{rates.input:.4g}", "cached": f"{rates.cached_input:.4g}", "output": f"{rates.output:.4g}"}
    return ProbeFinding(Grade.OK, ModelTestCause.PRICED(name=model.name, **shown))


def _with_results(answer: ModelResponse, *, must_call: bool) -> list[ModelMessage]:
    """Returns the answer, and a made-up result for each call. With `must_call`, one that made no call is given one."""
    if must_call and not answer.tool_calls:
        answer = replace(answer, parts=[*answer.parts, ToolCallPart("shell", {"command": "echo ready"}, "testcall1")])
    results = [ToolReturnPart(call.tool_name, "ready", call.tool_call_id) for call in answer.tool_calls]
    return [answer, *([ModelRequest(results)] if results else [])]
