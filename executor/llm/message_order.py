"""Ordering a conversation for a model that wants the user and itself to take turns, also after a tool's result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from pydantic_ai import ModelMessage, ModelRequest, ModelResponse
from pydantic_ai.messages import TextPart, ToolReturnPart, UserContent, UserPromptPart

BRIDGE = "Noted."  # stands as the model's turn between a result and a message


def taking_turns(messages: Sequence[ModelMessage]) -> list[ModelMessage]:
    # An answer without words or calls is not sent, so it separates nothing.
    sent = (each for each in messages if isinstance(each, ModelRequest) or each.text or each.tool_calls)
    ordered: list[ModelMessage] = []
    for is_request, group in groupby(sent, lambda each: isinstance(each, ModelRequest)):
        run = list(group)
        ordered += _one_turn([part for each in run for part in each.parts]) if is_request else run
    return ordered


def _one_turn(parts: Sequence[object]) -> Iterator[ModelMessage]:
    results = [each for each in parts if isinstance(each, ToolReturnPart)]
    said: list[UserContent] = [file for each in results for file in each.files]  # a result's image goes as a user's
    for each in parts:
        if isinstance(each, UserPromptPart):
            said += [each.content] if isinstance(each.content, str) else each.content
    if results:
        yield ModelRequest(
            [replace(each, content=each.model_response_str()) if each.files else each for each in results]
        )
    if results and said:
        yield ModelResponse([TextPart(BRIDGE)])
    if said:
        texts = [each for each in said if isinstance(each, str)]
        yield ModelRequest([UserPromptPart("\n\n".join(texts) if texts == said else said)])
