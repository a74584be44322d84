"""Telling a model that it goes round in circles."""

from collections import deque
from dataclasses import replace

from pydantic_ai import ToolCallPart

from executor.tools.tool import Result, fit_to_show

REMEMBERED_CALLS = 8
REPEATS = 3
REPEAT_WARNING = (
    "A note from the host: this call has now given the same result {times} times. It will not change by itself. "
    "Try another way, or say what is in the way."
)


class RepeatedCalls:
    def __init__(self) -> None:
        self._recent: deque[tuple[str, object, Result]] = deque(maxlen=REMEMBERED_CALLS)

    def note(self, call: ToolCallPart, result: Result) -> Result:
        """Remember the call. Returns its result, with a warning if the same has come too often lately."""
        self._recent.append(seen := (call.tool_name, call.args, result))
        if (times := self._recent.count(seen)) < REPEATS or result.ends_turn or result.waits:
            return result
        return replace(result, text=fit_to_show(f"{result.text}\n\n{REPEAT_WARNING.format(times=times)}"))
