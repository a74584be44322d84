"""A model's own limits: reading them from a refusal's words in lower case, and remembering them for a day."""

import re
from datetime import timedelta
from typing import Literal

from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from executor.models import ModelRecord

# A server may be restarted with other limits. Learning one again costs one refused call.
REMEMBERED_FOR = timedelta(days=1)
SMALLEST_CONTEXT, SMALLEST_OUTPUT = 512, 256


class Limits(BaseModel):
    """What a model has shown of itself. The defaults are what is assumed until then."""

    model_config = ConfigDict(frozen=True)

    context_tokens: int | None = None
    output_tokens: int | None = None
    room_to_think: int | None = None  # an output limit above the usual one, which its reasoning has needed
    output_key: Literal["max_tokens", "max_completion_tokens"] | None = None
    can_force_tool: bool = True
    takes_any_order: bool = True  # if not, the user and the model must take turns, also after a tool's result
    takes_cache_marks: bool = True
    sees_images: bool = True
    needs_responses: bool = False
    cuts_in_silence: bool = False  # a prompt that is too long, which must then not be sent

    def with_stated(self, stated: "Limits") -> "Limits":
        return self.model_copy(update=stated.model_dump(exclude_unset=True))


_OVERFLOW = re.compile(
    r"context[ _](size|length|window|limit)|(prompt|input|request) (is )?too (long|large)|range of input length"
    r"|exceeded model token limit|input token count|input tokens exceed|too many (input )?tokens in"
    r"|maximum (prompt|model) length|tokens \+ .max_new_tokens"
)
_CONTEXT_SIZES = [
    re.compile(each)
    for each in (
        r"n_ctx:? (\d+)",  # llama.cpp, LM Studio
        r"maximum (?:prompt|model) length (?:is|of) (\d+)",  # xAI, vLLM
        r"tokens \+ .max_new_tokens. must be <= (\d+)",  # Together, Text Generation Inference
        r"context (?:size|length|window)(?: is| of)?(?: only)? \(?(\d+)",  # OpenAI, DeepSeek, vLLM and many more
        r"(\d+) maximum",  # Anthropic, Mistral
        r"context limit: [\d +]+> (\d+)",  # Anthropic, counting the answer
        r"tokens allowed \(?(\d+)",  # Google
        r"input length should be \[1, (\d+)",  # Alibaba
        r"(?:token limit:|configured limit of) (\d+)",  # Moonshot, OpenAI's Responses
        r"\(tpm\): limit (\d+)",  # a request that is larger than the account's whole rate limit
    )
]
_OUTPUT_KEY = re.compile(r"max[ _]?(new|output|completion)?[ _]?tokens|maximum tokens|output tokens")
_TOO_HIGH = re.compile(r"too (large|high|big)|exceed|range|at most|less than|greater than|maximum|[<>]")
_HABITS = [
    (re.compile(pattern), Limits.model_validate(limits))
    for pattern, limits in (
        (r"tool[ _]?choice", {"can_force_tool": False}),
        (r"role '?user'? after role '?tool|message_order|roles must alternate", {"takes_any_order": False}),
        (r"cache_control|cachepoint|prompt caching", {"takes_cache_marks": False}),
        (r"use '?max_completion_tokens", {"output_key": "max_completion_tokens"}),
        (r"max_completion_tokens.{0,80}(extra|not permitted)|(unknown|unrecognized|unsupported|extra).{0,40}"
         r"max_completion_tokens", {"output_key": "max_tokens"}),
        (r"v1/responses|chatcompletion operation does not work|not a chat model", {"needs_responses": True}),
        (r"image(s| input|_url)? (is |are )?(not|only) supported|not support (image|vision)|not a multi-?modal"
         r"|unknown variant .image_url|endpoints found that support image", {"sees_images": False}),
    )
]  # fmt: skip


def tells_of_overflow(words: str) -> bool:
    is_about_output = re.search(r"max_\w*tokens.? must be less than", words)  # Groq, which names the context too
    return bool(_OVERFLOW.search(words)) and not is_about_output


def context_in(words: str) -> int | None:
    """Returns the size of the context that a refusal for length names."""
    sizes = (int(found[1][:9]) for pattern in _CONTEXT_SIZES if (found := pattern.search(_plain(words))))
    return next((size for size in sizes if size >= SMALLEST_CONTEXT), None)


def stated_in(words: str, asked_output: int) -> Limits | None:
    """Returns what a refusal says of any limit but the context."""
    words = _plain(words)
    if habit := next((limits for pattern, limits in _HABITS if pattern.search(words)), None):
        return habit
    if not (_OUTPUT_KEY.search(words) and _TOO_HIGH.search(words)):
        return None
    numbers = [int(each) - ("exclusive" in words) for each in re.findall(r"(?<![\w.-])\d{3,7}(?![\w-])", words)]
    lower = [each for each in numbers if SMALLEST_OUTPUT <= each < asked_output - 1]
    named = max(lower, default=asked_output // 2)
    return Limits(output_tokens=named) if named >= SMALLEST_OUTPUT else None


def _plain(words: str) -> str:
    """Returns the words without commas inside numbers, and without a status that a gateway has quoted."""
    return re.sub(r"(?<=\d),(?=\d{3}\b)|(code|status)\W{1,4}\d{3}\b", "", words)


def remembered(record: ModelRecord) -> Limits:
    is_fresh = record.learned_at and abs(timezone.now() - record.learned_at) < REMEMBERED_FOR
    return Limits.model_validate(record.limits if is_fresh else {})


def remember(record: ModelRecord, limits: Limits) -> None:
    record.change(limits=limits.model_dump(exclude_defaults=True), learned_at=timezone.now())
