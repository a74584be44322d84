"""How large a model's context and answer may be, and how much of the context some messages take."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import ModelMessage, ModelMessagesTypeAdapter, ModelRequest
from pydantic_ai.messages import BinaryContent, ModelRequestPart, ToolReturnPart, UserPromptPart

from superagent.config.schema import ModelRole

# An image is charged by its pixels, which are bounded, and not by its bytes. This many bytes of text cost no less.
BYTES_FOR_AN_IMAGE = 8_000
NO_IMAGE = "(It is left out, as this model cannot see images.)"
MOST_OUTPUT_TOKENS: dict[ModelRole, int] = {"eval": 8_000, "worker": 16_000}
USUAL_CONTEXT_TOKENS = 128_000
# Every step pays for the whole history, so a larger context is used only where it is configured.
MOST_CONTEXT_TOKENS = 200_000


def context_limit(configured: int | None, known: int | None) -> int:
    return configured or min(known or USUAL_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS)


def output_limit(role: ModelRole, context_tokens: int) -> int:
    return min(MOST_OUTPUT_TOKENS[role], context_tokens // 4)


def size_of(messages: Sequence[ModelMessage]) -> int:
    """Returns the messages' size in bytes of text, with a fixed amount for each image."""
    text = ModelMessagesTypeAdapter.dump_json(without_images(messages))
    return len(text) + count_images(messages) * BYTES_FOR_AN_IMAGE


def count_images(messages: Sequence[ModelMessage]) -> int:
    return sum(_images_in(part) for message in messages for part in message.parts)


def without_images(messages: Sequence[ModelMessage]) -> list[ModelMessage]:
    return [_in_words(each) if isinstance(each, ModelRequest) and count_images([each]) else each for each in messages]


def words_of(part: UserPromptPart) -> str:
    return part.content if isinstance(part.content, str) else " ".join(x for x in part.content if isinstance(x, str))


def _images_in(part: object) -> int:
    if isinstance(part, UserPromptPart) and not isinstance(part.content, str):
        return sum(isinstance(each, BinaryContent) for each in part.content)
    return len(part.files) if isinstance(part, ToolReturnPart) else 0


def _in_words(request: ModelRequest) -> ModelRequest:
    return replace(request, parts=[_described(part) if _images_in(part) else part for part in request.parts])


def _described(part: ModelRequestPart) -> ModelRequestPart:
    if isinstance(part, UserPromptPart):
        return replace(part, content=f"{words_of(part)} {NO_IMAGE}")
    assert isinstance(part, ToolReturnPart), "no other part has images"
    return ToolReturnPart(part.tool_name, f"{part.model_response_str()} {NO_IMAGE}", part.tool_call_id)
