"""Waiting out the day's cap with the agent at rest.

Such a turn begins again every minute, and an agent keeps every prompt that it gets, answered or not.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from executor.acp.gateway.server import Gateway
from executor.directories import WorkerDirectory
from executor.llm.metered_calls import Llm
from executor.llm.prices import worst_cost
from superagent.core.tickets import spend_caps


def require_room(directory: WorkerDirectory, llm: Llm) -> None:
    """Raises DailyCapReached while the call that was last refused would be refused again."""
    with suppress(FileNotFoundError, ValueError):  # no call was refused, or the note was cut short
        tokens, most_output = map(int, directory.refused_call.read_text().split())
        spend_caps.require_room_today(worst_cost(tokens, most_output, llm.settings), llm.payer.share)
    directory.refused_call.unlink(missing_ok=True)


@contextmanager
def noting_refusal(directory: WorkerDirectory, gateway: Gateway) -> Iterator[None]:
    try:
        yield
    finally:
        if gateway.unreserved:
            directory.refused_call.write_text(" ".join(map(str, gateway.unreserved)))
