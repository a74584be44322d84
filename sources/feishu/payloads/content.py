"""A message's content as plain text, in which a mention is a name and an image is a reference."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, TypeAdapter

from sources.feishu.payloads.objects import ChatMessage, NullAsEmpty, json_object
from superagent.config.text import Text, shorten

READABLE = ("text", "post", "image")
LONGEST_NAME = 100  # a name is repeated wherever its placeholder stands
_PLACEHOLDER = re.compile(r"@_user_\d+|@_all")
_IMAGE = re.compile(r"!\[image\]\(feishu:([\w-]+)/([\w-]+)\)", re.ASCII)
# Outside text never holds a NUL, so nobody can type what stands for an image.
_IMAGE_SLOT = re.compile("\0([^\0]*)\0")


class Unreadable(ValueError):
    """A message's content has the wrong shape."""


class _Element(BaseModel):
    tag: Text = ""
    text: Text = ""
    href: Text = ""
    user_id: Text = ""
    user_name: Text = ""
    image_key: Text = ""
    language: Text = ""
    emoji_type: Text = ""


class _Post(BaseModel):
    title: Text = ""
    content: Annotated[list[Annotated[list[_Element], NullAsEmpty]], NullAsEmpty]


_LOCALES = TypeAdapter(dict[str, _Post])


@dataclass(frozen=True)
class Content:
    text: str
    remainder: str  # the text without the agent's name
    mentions_agent: bool

    @property
    def title(self) -> str:
        lines = _IMAGE.sub("", self.remainder).strip().splitlines()
        return " ".join(lines[0].split()) if lines else ""


def content_of(message: ChatMessage, agent: Collection[str]) -> Content:
    """`agent` holds the ids by which Feishu names the bot. Raises ValueError for content of the wrong shape."""
    if message.type not in READABLE:
        return Content(f"[{message.type}]", "", mentions_agent=False)
    if (content := json_object(message.content.encode())) is None:
        raise Unreadable("content: must be a JSON object in a string")
    if message.type == "post":
        post = _Post.model_validate(content) if "content" in content else _in_any_locale(content)
        lines = [[_Element(text=post.title)], *post.content] if post.title else post.content
    else:
        lines = [[_Element.model_validate(content | {"tag": "img" if message.type == "image" else "text"})]]
    # Only Feishu's own word counts as a mention. Anyone can type a name or a placeholder.
    named = {each.id for each in message.mentions} | {e.user_id for line in lines for e in line if e.tag == "at"}
    names = {"@_all": "@all"} | {each.key: f"@{each.name or each.id}" for each in message.mentions}
    names |= {e.user_id: f"@{e.user_name or e.user_id}" for line in lines for e in line if e.user_id not in names}
    names = {key: shorten(name, LONGEST_NAME) for key, name in names.items()}
    own = {*agent, *(each.key for each in message.mentions if each.id in agent)}
    return Content(
        text=_text(message, lines, names),
        remainder=_text(message, lines, names | dict.fromkeys(own, "")),
        mentions_agent=not named.isdisjoint(agent),
    )


def images_in(texts: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the message id and the image key of each image that the texts refer to."""
    return list(dict.fromkeys(image for text in texts for image in _IMAGE.findall(text)))


def _in_any_locale(content: object) -> _Post:
    if not (posts := _LOCALES.validate_python(content)):
        raise Unreadable("content: the post is empty")
    return next((post for post in posts.values() if post.content), next(iter(posts.values())))


def _text(message: ChatMessage, lines: list[list[_Element]], names: dict[str, str]) -> str:
    text = "\n".join("".join(_worded(element, names) for element in line) for line in lines)
    text = text.replace("](feishu:", "] (feishu:")
    return _IMAGE_SLOT.sub(lambda slot: f"![image](feishu:{message.id}/{slot[1]})", text).strip()


def _worded(element: _Element, names: dict[str, str]) -> str:
    match element.tag:
        case "at":
            return names[element.user_id]
        case "a":
            return element.href if element.text in {"", element.href} else f"[{element.text}]({element.href})"
        case "img":
            return f"\0{element.image_key}\0"
        case "code_block":
            return f"```{element.language.lower()}\n{element.text.rstrip()}\n```"
        case "emotion":
            return f"[{element.emoji_type}]"
        case "hr":
            return "---"
        case "" | "text" | "md":
            return _PLACEHOLDER.sub(lambda found: names.get(found[0], found[0]), element.text)
        case _:
            return element.text or f"[{element.tag}]"
