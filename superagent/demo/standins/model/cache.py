"""Prompt caching: how much of a prompt's beginning a provider has already seen."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.model.providers import PROVIDERS
from superagent.demo.standins.model.script import Call

FEWEST_TOKENS = 1024


class Prefix(NamedTuple):
    digest: bytes
    tokens: int
    is_marked: bool


class PromptCache:
    """Remembers prefixes for each model, and never forgets one."""

    def __init__(self) -> None:
        self._digests: set[bytes] = set()

    def use(self, call: Call) -> tuple[int, int]:
        """Store the call's prompt, and return the tokens read from the cache and those billed as written to it."""
        is_routed_to_claude = call.provider == "openrouter" and call.model.startswith("anthropic/")
        caches = "when_asked" if is_routed_to_claude else PROVIDERS[call.provider].caches
        if caches == "never":
            return 0, 0
        prefixes = [each for each in _prefixes(call) if each.tokens >= FEWEST_TOKENS]
        # Claude stores only the prefixes that end at a marker, and reads nothing beyond the last marker.
        stored = [each for each in prefixes if each.is_marked or caches == "unasked"]
        end = stored[-1].tokens if stored else 0
        read = max((each.tokens for each in prefixes if each.tokens <= end and each.digest in self._digests), default=0)
        self._digests.update(each.digest for each in stored)
        return read, end - read if caches == "when_asked" else 0


def _prefixes(call: Call) -> list[Prefix]:
    digest = hashlib.sha256(f"{call.provider} {call.model}".encode())
    size = 0
    prefixes: list[Prefix] = []
    for role, block in _blocks(call.body):
        markers: list[object] = []
        if "cachePoint" in block:
            markers.append(block)
        else:
            text = json.dumps(_unmarked(block, markers), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
            data = text.encode(errors="replace")
            digest.update(role.encode() + data)
            size += len(data)
        prefixes.append(Prefix(digest.digest(), size // 4, any(markers)))
    if prefixes and call.body.get("cache_control"):
        prefixes[-1] = prefixes[-1]._replace(is_marked=True)
    return prefixes


def _blocks(body: Json) -> Iterator[tuple[str, Json]]:
    """Yields the prompt's pieces on any wire, each with its role, in the order in which the model reads them."""
    for tool in body.get("tools") or (body.get("toolConfig") or {}).get("tools") or []:
        yield "tools", tool
    system = body.get("system") or body.get("instructions") or (body.get("systemInstruction") or {}).get("parts")
    for block in _listed(system):
        yield "system", block
    for message in _listed(body.get("messages") or body.get("contents") or body.get("input")):
        role = message.get("role", "")
        if rest := {name: value for name, value in message.items() if name not in ("role", "content", "parts")}:
            yield role, rest
        for block in _listed(message.get("content") or message.get("parts")):
            yield role, block


def _listed(content: str | list[Json] | None) -> list[Json]:
    """A client turns a string into a text block to put a marker on it, so the two must compare as equal."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _unmarked(value: Any, markers: list[object]) -> Any:
    """Returns the value without its cache markers, which are added to `markers`."""
    if isinstance(value, list):
        return [_unmarked(each, markers) for each in value]
    if not isinstance(value, dict):
        return value
    if "cache_control" in value:
        markers.append(value["cache_control"])
    return {name: _unmarked(each, markers) for name, each in value.items() if name != "cache_control"}
