"""The host's messages as a prompt."""

from collections.abc import Sequence
from typing import Any

from acp import schema
from pydantic_ai import BinaryContent, ModelMessage, UserPromptPart

from executor.llm.context_size import without_images


def blocks_of(messages: Sequence[ModelMessage], *, with_images: bool) -> list[Any]:
    shown = messages if with_images else without_images(messages)
    contents = [part.content for message in shown for part in message.parts if isinstance(part, UserPromptPart)]
    return [_block(each) for content in contents for each in ([content] if isinstance(content, str) else content)]


def _block(content: object) -> schema.TextContentBlock | schema.ImageContentBlock:
    if isinstance(content, BinaryContent):
        return schema.ImageContentBlock(type="image", data=content.base64, mime_type=content.media_type)
    # An agent may join the blocks with nothing between them.
    return schema.TextContentBlock(type="text", text=f"{content}\n\n")
