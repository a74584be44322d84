"""How large a model's context and answer may be, and how much of the context some messages take."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai import ModelMessage, ModelRequest
from pydantic_ai.messages import (
    BinaryContent,
    ModelRequestPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from executor.llm.limits import Limits
from superagent.config.schema import ModelRole, ModelSettings

BYTES_PER_TOKEN = 4  # of prose and code. Chinese takes about three.
# An image is charged by its pixels, which are bounded, and not by its bytes. This many bytes of text cost no less.
BYTES_FOR_AN_IMAGE = 8_000
BYTES_AROUND_A_PART = 80  # its role, its id and the marks between parts
NO_IMAGE = "(It is left out, as this model cannot see images.)"
USUAL_OUTPUT_TOKENS: dict[ModelRole, int] = {"eval": 8_000, "worker": 16_000, "rehearsal": 16_000}
MOST_ROOM_TO_THINK = 4  # times the usual output limit
USUAL_CONTEXT_TOKENS = 128_000
# Every step pays for the whole history, so a larger context is used only where it is configured.
MOST_CONTEXT_TOKENS = 200_000


def context_limit(settings: ModelSettings, limits: Limits, listed: int | None) -> int:
    assumed = settings.context_tokens or min(
        limits.context_tokens or listed or USUAL_CONTEXT_TOKENS, MOST_CONTEXT_TOKENS
    )
    return min(assumed, limits.context_tokens or assumed)


def output_limit(role: ModelRole, settings: ModelSettings, limits: Limits, context_tokens: int) -> int:
    usual = min(USUAL_OUTPUT_TOKENS[role], context_tokens // 4)
    raised = min(max(usual, limits.room_to_think or 0), USUAL_OUTPUT_TOKENS[role] * MOST_ROOM_TO_THINK)
    wanted = min(settings.max_output_tokens or raised, context_tokens // 2)
    return min(wanted, limits.output_tokens or wanted)


def size_of(messages: Sequence[ModelMessage]) -> int:
    """Returns the size in bytes of what the model reads of the messages, with a fixed amount for each image."""
    texts = (_text_in(part) for message in messages for part in message.parts)
    size = sum(len(text.encode(errors="replace")) + BYTES_AROUND_A_PART for text in texts)
    return size + count_images(messages) * BYTES_FOR_AN_IMAGE


def count_images(messages: Sequence[ModelMessage]) -> int:
    return sum(_images_in(part) for message in messages for part in message.parts)


def without_images(messages: Sequence[ModelMessage]) -> list[ModelMessage]:
    return [_in_words(each) if isinstance(each, ModelRequest) and count_images([each]) else each for each in messages]


def words_of(part: UserPromptPart) -> str:
    return part.content if isinstance(part.content, str) else " ".join(x for x in part.content if isinstance(x, str))


def _text_in(part: object) -> str:
    match part:
        case UserPromptPart():
            return words_of(part)
        case ToolReturnPart():
            return part.model_response_str()
        case TextPart():
            return part.content
        case ThinkingPart():
            return part.content + (part.signature or "")  # a signature can stand for reasoning that is hidden
        case ToolCallPart():
            return f"{part.tool_name}{part.args}"
    return str(part)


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
