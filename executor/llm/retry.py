"""Getting a usable answer: what is done about each kind of failure that `failures.py` tells apart."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import ModelResponse

from executor.causes import ExecutorCause
from executor.llm import outages
from executor.llm.context_size import BYTES_PER_TOKEN, count_images, without_images
from executor.llm.failures import Fault, ModelFailure
from executor.llm.limits import Limits
from executor.llm.metered_calls import SMALLEST_GUESSED_CONTEXT, Llm
from executor.llm.prompt import Prompt
from superagent.core.ports import model_outage

RETRY_SECONDS: Sequence[float] = (1, 4, 16)
LONGEST_PAUSE = 60  # for any longer wait a turn gives up its slot


def ask(llm: Llm, prompt: Prompt) -> ModelResponse:
    """Ask for a turn, which rides out a short failure in place, so that its jobs go on. Raises as `ask_once` does."""
    seconds, waits = llm.settings.timeout_seconds, list(RETRY_SECONDS)
    try:
        return _ask(llm, prompt, seconds, waits)
    except ModelFailure as failure:
        if failure.fault is not Fault.ONLY_THIS:
            raise
    return _ask(llm, prompt, seconds, [])  # an outage may have ended just before it was looked into


def ask_once(llm: Llm, prompt: Prompt, timeout_seconds: float) -> ModelResponse:
    """Raises ModelUnavailable if the work should wait, and ModelFailure if the fault lies with this prompt."""
    return _ask(llm, prompt, timeout_seconds, [])


def pause_after(failure: ModelFailure, waits: list[float]) -> float | None:
    """Take the next of the waits, and return how long to pause. Returns None if another try is of no use now."""
    if not waits or not failure.may_pass or failure.is_timeout or (failure.retry_after or 0) > LONGEST_PAUSE:
        return None
    return max(waits.pop(0), failure.retry_after or 0)


def _ask(llm: Llm, prompt: Prompt, seconds: float, waits: list[float]) -> ModelResponse:
    if not llm.shows_images:
        prompt = replace(prompt, messages=without_images(prompt.messages))
    while True:
        try:
            response = with_room_to_answer(llm, prompt, seconds)
        except ModelFailure as failure:
            if (pause := pause_after(failure, waits)) is not None:
                llm.lease.sleep(pause)
                continue
            if _may_be_over_the_rate_limit(llm, prompt, failure):
                raise ModelFailure(Fault.TOO_LONG, failure.detail) from failure
            own = outages.judge(llm, failure)
            # Not every model that cannot see says so, and some answer with a 500.
            if not count_images(prompt.messages) or (own.fault is Fault.TOO_LONG and own.stated):
                raise own from failure.__cause__
            prompt, llm.shows_images = replace(prompt, messages=without_images(prompt.messages)), False
        else:
            outages.note_answer(llm)
            return response


def _may_be_over_the_rate_limit(llm: Llm, prompt: Prompt, failure: ModelFailure) -> bool:
    """Whether a long prompt is still refused after a wait, as it always will be if it exceeds a minute's tokens."""
    is_long = prompt.size > SMALLEST_GUESSED_CONTEXT * BYTES_PER_TOKEN
    return is_long and failure.is_about_tokens_a_minute and model_outage.is_waiting(llm.lease.work)


def with_room_to_answer(llm: Llm, prompt: Prompt, seconds: float) -> ModelResponse:
    """Ask again, with more room where there is any, while the model's reasoning uses up the whole answer."""
    had_second_chance = False
    while _ran_out_of_room(prompt, response := llm.ask(prompt, timeout_seconds=seconds)):
        room = llm.most_output
        llm.learn(Limits(room_to_think=max(room * 2, llm.connection.limits.room_to_think or 0)))
        if llm.most_output <= room and had_second_chance:
            raise ModelFailure(Fault.LIMIT, ExecutorCause.OUT_OF_ROOM(tokens=f"{room:,}"))
        had_second_chance = True
    if response.finish_reason == "content_filter" and not response.tool_calls:
        raise ModelFailure(Fault.REFUSED, ExecutorCause.FILTERED())
    return response


def _ran_out_of_room(prompt: Prompt, response: ModelResponse) -> bool:
    """A worker is told of a call that was cut off, and can write less at a time. A summary is of use even so."""
    if response.finish_reason != "length" or prompt.most_output:
        return False
    return bool(prompt.answer_with) or not (response.tool_calls if prompt.tools else response.text)
