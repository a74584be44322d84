"""Where each provider listens, how it takes its key, and how it counts and caches a prompt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from superagent.demo.standins.exchange import Request
from superagent.demo.standins.model.script import Wire

Paths = dict[str, Wire]

CHAT: Paths = {".*/chat/completions": "chat"}
RESPONSES: Paths = {".*/responses": "responses"}
MESSAGES: Paths = {".*/messages": "anthropic"}
GOOGLE: Paths = {"/v1beta/models/(?P<model>.+):generateContent": "google"}
BEDROCK: Paths = {"/model/(?P<model>.+)/converse": "bedrock"}
AZURE: Paths = {
    "/openai/(v1|deployments/(?P<model>[^/]+))/chat/completions": "chat",
    "/openai(/v1)?/responses": "responses",
}
GENERIC: Paths = {"(/v1)?/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "anthropic"}


@dataclass(frozen=True)
class Provider:
    base_path: str
    paths: Mapping[str, Wire]
    key_headers: tuple[str, ...] | None = ("x-api-key",)
    """The headers that may hold the key instead of a bearer token. With None, any key is accepted."""
    caches: Literal["never", "unasked", "when_asked"] = "unasked"
    counts_output: bool = False
    """Whether the prompt and the limit on output must fit in the context window together."""

    def route(self, request: Request) -> tuple[Wire | None, str]:
        """Returns the wire that is served at the request's path, and the model if the path names one."""
        is_versioned = request.path.startswith("/openai/v1/") or "api-version" in request.query
        if self.paths is AZURE and not is_versioned:
            return None, ""
        for pattern, wire in self.paths.items():
            if match := re.fullmatch(pattern, request.path):
                return wire, match.groupdict().get("model") or ""
        return None, ""

    def accepts_key(self, request: Request, key: str) -> bool:
        if self.key_headers is None or request.headers.get("Authorization") == f"Bearer {key}":
            return True
        return any(request.headers.get(name) == key for name in self.key_headers)


PROVIDERS = {
    "": Provider("/v1", GENERIC, caches="never"),
    "openai": Provider("/v1", CHAT | RESPONSES, key_headers=()),
    "anthropic": Provider("", MESSAGES | CHAT, caches="when_asked"),
    "deepseek": Provider("", CHAT | RESPONSES | MESSAGES, counts_output=True),
    "openrouter": Provider("/api/v1", CHAT | RESPONSES | MESSAGES, counts_output=True),
    "google": Provider("", GOOGLE | CHAT, key_headers=("x-goog-api-key",)),
    "azure": Provider("", AZURE, key_headers=("api-key",)),
    "bedrock": Provider("", BEDROCK, key_headers=(), caches="when_asked"),
    "alibaba": Provider("/compatible-mode/v1", CHAT | RESPONSES | MESSAGES),
    "moonshot": Provider("/v1", CHAT | MESSAGES),
    "mistral": Provider("/v1", CHAT, key_headers=(), caches="never"),
    "ollama": Provider("/v1", CHAT | RESPONSES | MESSAGES, key_headers=None, caches="never"),
    "llama.cpp": Provider("/v1", CHAT | RESPONSES | MESSAGES, key_headers=None),
    "vllm": Provider("/v1", CHAT | RESPONSES | MESSAGES, caches="never", counts_output=True),
}
