"""A conversation with the model, stored message by message."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import Manager, Q, Subquery
from pydantic_ai import ModelMessage, ModelMessagesTypeAdapter, ModelRequest, ModelResponse
from pydantic_ai.messages import BinaryContent, ToolCallPart, ToolReturnPart, UserPromptPart, repair_messages
from pydantic_core import to_jsonable_python

from executor.tools.tool import Result
from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.work.lease import Lease

SESSION_KEY = "outside_agent"  # a key of an answer's metadata


@dataclass(frozen=True)
class StepStore:
    """Where the messages of one worker and of its sub-agents are stored."""

    steps: "Manager[Any]"  # of the StoredMessages of one Ticket or case
    current: Q = field(default_factory=Q)  # which of a sub-agent's messages can still be gone on from
    on_result: Callable[[], object] = bool  # called in the transaction that stores a call's result


class History:
    """A history is read once a turn and then only added to, so the database's work for a step does not grow with it.

    It is the worker's, or with `delegated` a sub-agent's.
    """

    def __init__(self, lease: Lease, kept_in: StepStore, delegated: str = "") -> None:
        self._lease, self._kept_in, self._delegated = lease, kept_in, delegated
        self._steps = _in_view(kept_in, delegated)

    def __bool__(self) -> bool:
        return bool(self._steps)

    @property
    def stored(self) -> list[ModelMessage]:
        return [message for _, message in self._steps]

    @property
    def messages(self) -> list[ModelMessage]:
        """The messages for a provider. A call that a crash left without a result is marked so, and never run again."""
        return repair_messages(self.stored)

    @property
    def answered_count(self) -> int:
        """How many messages come before the host's latest messages, to which no answer is stored yet."""
        count = len(self._steps)
        while count and all(isinstance(part, UserPromptPart) for part in self._steps[count - 1][1].parts):
            count -= 1
        return count

    @property
    def open_calls(self) -> list[ToolCallPart]:
        """The latest answer's calls that have no result, if nothing but results has followed it."""
        results = 0
        for _, message in reversed(self._steps):
            if isinstance(message, ModelResponse):
                return message.tool_calls[results:]
            if not all(isinstance(part, ToolReturnPart) for part in message.parts):
                break
            results += len(message.parts)
        return []

    @property
    def agent_session(self) -> dict[str, str]:
        """The session of the outside agent that gave the latest answer. Empty if no outside agent gave it."""
        answers = (message for _, message in reversed(self._steps) if isinstance(message, ModelResponse))
        return dict(next((answer.metadata or {} for answer in answers), {}).get(SESSION_KEY, {}))

    def add_text(self, text: str) -> None:
        self.add(ModelRequest.user_text_prompt(redact(text)))

    def add_text_once(self, text: str) -> None:
        """Add the text unless it is the latest message: a turn that has to wait begins again every minute."""
        if not any(isinstance(part, UserPromptPart) and part.content == text for part in self.stored[-1].parts):
            self.add_text(text)

    def add(self, message: ModelMessage) -> None:
        with self._lease.atomic():
            self._steps.append(self._store(message))

    def add_response(self, response: ModelResponse) -> ModelResponse:
        """Store the answer and return it as stored, which is how every later request will show it."""
        self.add(response)
        stored = self._steps[-1][1]
        assert isinstance(stored, ModelResponse)
        return stored

    def add_result(self, call: ToolCallPart, result: Result) -> None:
        images = images_of(result)
        part = ToolReturnPart(call.tool_name, [result.text, *images] if images else result.text, call.tool_call_id)
        with self._lease.atomic():
            self._kept_in.on_result()
            self._steps.append(self._store(ModelRequest([part])))

    def replace_start(self, count: int, text: str) -> None:
        """Show this text in place of the first `count` messages, which stay stored."""
        with self._lease.atomic():
            summary = self._store(ModelRequest.user_text_prompt(redact(text)), replaces=self._steps[count - 1][0])
        self._steps[:count] = [summary]

    def _store(self, message: ModelMessage, replaces: int | None = None) -> tuple[int, ModelMessage]:
        """Store a Step inside the caller's transaction, which checks the lease. Returns its id and its message."""
        # Not dump_json, which refuses the lone surrogates that a model may send.
        plain = partial(to_jsonable_python, bytes_mode="base64")
        dumped = ModelMessagesTypeAdapter.dump_python([message])[0]
        text = storable(json.dumps(dumped, ensure_ascii=False, default=plain))
        step = self._kept_in.steps.create(message=text, delegated=self._delegated, replaces=replaces)
        return step.id, _message(text)


def images_of(result: Result) -> list[BinaryContent]:
    return [BinaryContent(each.data, media_type=each.media_type) for each in result.images]


def _in_view(kept_in: StepStore, delegated: str) -> list[tuple[int, ModelMessage]]:
    """Returns the latest summary and the messages that it does not replace, each with its Step's id."""
    steps = kept_in.steps.filter(delegated="").order_by("id")
    if delegated:  # a call's id need not be unique, but only the call under way has steps after the worker's last
        last = Subquery(steps.reverse().values("id")[:1])
        steps = kept_in.steps.filter(kept_in.current, delegated=delegated, id__gt=last).order_by("id")
    shown = steps.filter(replaces=None)
    if summary := steps.exclude(replaces=None).last():
        return [(step.id, _message(step.message)) for step in (summary, *shown.filter(id__gt=summary.replaces))]
    return [(step.id, _message(step.message)) for step in shown]


def _message(text: str) -> ModelMessage:
    return ModelMessagesTypeAdapter.validate_json(f"[{text}]")[0]
