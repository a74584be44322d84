"""A conversation with the model, stored message by message."""

import json
from functools import partial

from django.db.models import Subquery
from pydantic_ai import ModelMessage, ModelMessagesTypeAdapter, ModelRequest, ModelResponse
from pydantic_ai.messages import BinaryContent, ToolCallPart, ToolReturnPart, UserPromptPart, repair_messages
from pydantic_core import to_jsonable_python

from executor.models import Step
from executor.tools.tool import Result
from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.core.tickets.models import Assignment
from superagent.core.tickets.turn import turns
from superagent.work.lease import Lease

SESSION_KEY = "outside_agent"  # a key of an answer's metadata


class History:
    """A history is read once a turn and then only added to, so the database's work for a step does not grow with it.

    It is the worker's, or with `delegated` a sub-agent's, which lasts no longer than its Assignment.
    """

    def __init__(self, lease: Lease, delegated: str = "") -> None:
        self._lease, self._ticket, self._delegated = lease, int(lease.key), delegated
        self._steps = _in_view(self._ticket, delegated)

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
            turns.complete_step(self._lease)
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
        step = Step.objects.create(ticket_id=self._ticket, message=text, delegated=self._delegated, replaces=replaces)
        return step.id, _message(text)


def images_of(result: Result) -> list[BinaryContent]:
    return [BinaryContent(each.data, media_type=each.media_type) for each in result.images]


def _in_view(ticket_id: int, delegated: str) -> list[tuple[int, ModelMessage]]:
    """Returns the latest summary and the messages that it does not replace, each with its Step's id."""
    steps = Step.objects.filter(ticket_id=ticket_id, delegated="").order_by("id")
    if delegated:  # a call's id need not be unique, but only the call under way has steps after the worker's last
        began_at = Assignment.objects.filter(ticket=ticket_id).order_by("-id").values("created_at")[:1]
        since = {"id__gt": Subquery(steps.reverse().values("id")[:1]), "created_at__gte": Subquery(began_at)}
        steps = Step.objects.filter(ticket_id=ticket_id, delegated=delegated, **since).order_by("id")
    shown = steps.filter(replaces=None)
    if summary := steps.exclude(replaces=None).last():
        return [(step.id, _message(step.message)) for step in (summary, *shown.filter(id__gt=summary.replaces))]
    return [(step.id, _message(step.message)) for step in shown]


def _message(text: str) -> ModelMessage:
    return ModelMessagesTypeAdapter.validate_json(f"[{text}]")[0]
