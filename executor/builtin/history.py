"""A Ticket's conversation with the model, stored message by message."""

import json

from pydantic import TypeAdapter
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart
from pydantic_ai.messages import repair_messages
from pydantic_core import to_jsonable_python

from executor.models import Step
from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.core.tickets import turns
from superagent.work.lease import Lease

_MESSAGE: TypeAdapter[ModelMessage] = TypeAdapter(ModelMessage)


class History:
    """Read once a turn, then only added to: the database's work for a step does not grow with it."""

    def __init__(self, ticket_id: int, lease: Lease) -> None:
        self._ticket_id, self._lease = ticket_id, lease
        stored = Step.objects.filter(ticket_id=ticket_id).order_by("id").values_list("message", flat=True)
        self._messages = [_MESSAGE.validate_json(message) for message in stored]

    def __bool__(self) -> bool:
        return bool(self._messages)

    @property
    def messages(self) -> list[ModelMessage]:
        """As a provider takes them. A call that a crash left without a result is marked so, and is never run again."""
        return repair_messages(self._messages)

    def add_text(self, text: str) -> None:
        with self._lease.atomic():
            self._add(ModelRequest.user_text_prompt(redact(text)))

    def add_response(self, response: ModelResponse) -> ModelResponse:
        """Returns it as stored, which is how every later request will show it."""
        with self._lease.atomic():
            stored = self._add(response)
        assert isinstance(stored, ModelResponse)
        return stored

    def add_result(self, call: ToolCallPart, text: str) -> None:
        with self._lease.atomic():
            turns.complete_step(self._lease)
            self._add(ModelRequest([ToolReturnPart(call.tool_name, text, call.tool_call_id)]))

    def _add(self, message: ModelMessage) -> ModelMessage:
        """Part of the caller's transaction, which checks the lease."""
        text = storable(json.dumps(_MESSAGE.dump_python(message), ensure_ascii=False, default=to_jsonable_python))
        Step.objects.create(ticket_id=self._ticket_id, message=text)
        self._messages.append(_MESSAGE.validate_json(text))
        return self._messages[-1]
