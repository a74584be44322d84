"""The running model stand-in: it validates a request as a provider would, then asks the script."""

import json
import secrets
from contextlib import suppress
from dataclasses import replace
from typing import Literal, Protocol

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model import anthropic, bedrock, chat, errors, google, responses, rules
from superagent.demo.standins.model.cache import PromptCache
from superagent.demo.standins.model.providers import PROVIDERS
from superagent.demo.standins.model.script import Call, Reply, Script, Usage, Wire, in_order, new_id
from superagent.demo.standins.server import StandIn

Trouble = Literal["", "rate_limit", "overloaded", "no_credit", "wrong_key", "no_such_model"]


class WireFormat(Protocol):
    def read(self, request: Request) -> Call: ...
    def check(self, call: Call) -> None: ...
    def write(self, call: Call, reply: Reply, usage: Usage) -> Response: ...


WIRES: dict[Wire, WireFormat] = {
    "chat": chat,
    "responses": responses,
    "anthropic": anthropic,
    "google": google,
    "bedrock": bedrock,
}


class ScriptedModel(StandIn):
    def __init__(self, script: Script | None = None) -> None:
        self.script: Script = script or in_order()
        self.api_key = f"sk-{secrets.token_hex(24)}"
        self.provider = ""
        """The key in PROVIDERS of the provider whose routes, rules, replies and errors are imitated."""
        self.context_tokens: int | None = None
        """The context window. Ollama cuts a longer prompt in silence, and the others refuse it."""
        self.output_tokens: int | None = None
        """The highest limit on output that a request may ask for."""
        self.largest_body: int | None = None
        """The most bytes that a proxy in front of the provider lets through."""
        self.trouble: Trouble = ""
        """While this is set, every request gets the provider's error for it."""
        self.retry_after: int | None = None
        """The seconds for which the error for `trouble` asks the client to wait."""
        self.calls: list[Call] = []
        """Every authorised call that could be read, including those then refused with a 400."""
        self.bill: list[Usage] = []
        """What each answered call used, whether or not the reply reported it."""
        self._cache = PromptCache()
        super().__init__()

    @property
    def base_url(self) -> str:
        """Returns the address that a user would configure for the provider."""
        return self.url + PROVIDERS[self.provider].base_path

    def respond(self, request: Request) -> Response:
        if self.largest_body is not None and len(request.body) > self.largest_body:
            return errors.TOO_LARGE
        if (self.provider, request.method, request.path) == ("ollama", "GET", "/api/ps"):
            loaded = {call.model for call in self.calls}
            return Response.of({"models": [{"name": each, "context_length": self.context_tokens} for each in loaded]})
        name, model_in_path = PROVIDERS[self.provider].route(request)
        self._admit(request, model_in_path)
        if name is None or request.method != "POST":
            raise Refusal(404, f"Invalid URL ({request.method} {request.path})")
        if not (model_in_path or request.json.get("model")):
            raise Refusal(400, "Missing required parameter: 'model'.")
        wire = WIRES[name]
        try:
            call = replace(wire.read(request), provider=self.provider, model_in_path=model_in_path)
            if self.provider == "ollama" and self.context_tokens is not None and call.tokens > self.context_tokens:
                call = replace(call, text=_newest_text(request, call, self.context_tokens))
            self.calls.append(call)
            wire.check(call)
        except KeyError as missing:
            raise Refusal(400, f"Missing required parameter: {missing}.") from missing
        self._check_limits(call)
        reply = _with_unused_ids(self.script(call), call)
        usage = self._usage(call, reply)
        self.bill.append(usage)
        return wire.write(call, reply, usage)

    def word(self, request: Request, refusal: Refusal) -> Response:
        wire, _ = PROVIDERS[self.provider].route(request)
        return errors.word(self.provider, wire, refusal)

    def _admit(self, request: Request, model: str) -> None:
        if trouble := self.trouble:
            with suppress(Refusal):
                model = model or request.json.get("model", "")
            raise errors.refusal(self.provider, trouble, self.retry_after, model=model)
        if PROVIDERS[self.provider].accepts_key(request, self.api_key):
            return
        if self.provider:
            raise errors.refusal(self.provider, "wrong_key")
        raise Refusal(401, "Incorrect API key provided.")

    def _check_limits(self, call: Call) -> None:
        output = call.most_output or 0
        facts: Json = {"model": call.model, "prompt": call.tokens, "output": output, "total": call.tokens + output}
        if self.output_tokens is not None and output > self.output_tokens:
            limit = self.output_tokens
            raise errors.refusal(self.provider, "output", limit=limit, above_limit=limit + 1, **facts)
        needed = call.tokens + (output if PROVIDERS[self.provider].counts_output else 0)
        if self.context_tokens is not None and needed > self.context_tokens and self.provider != "ollama":
            raise errors.refusal(self.provider, errors.context_cause(call), limit=self.context_tokens, **facts)

    def _usage(self, call: Call, reply: Reply) -> Usage:
        prompt, output = reply.usage(call)
        if self.provider == "ollama" and self.context_tokens is not None:
            prompt = min(prompt, self.context_tokens)
        # A script may state a shorter prompt than the one that the cache measured.
        cached, written = self._cache.use(call)
        cached = min(cached, prompt)
        return Usage(call.model, prompt, cached, min(written, prompt - cached), output)


def _newest_text(request: Request, call: Call, context_tokens: int) -> str:
    """Returns the system text and as much of the newest other text as fits in the window."""
    key = "input" if call.wire == "responses" else "messages"
    given = call.body[key]
    messages = [{"role": "user", "content": given}] if isinstance(given, str) else given
    system = [each for each in messages if each.get("role") in ("system", "developer")]
    others = [each for each in messages if each.get("role") not in ("system", "developer")]
    excess = (call.tokens - context_tokens) * 4
    while excess > 0 and len(others) > 1:
        excess -= len(json.dumps(others.pop(0), ensure_ascii=False, separators=(",", ":")).encode())
    system_text, other_text = (
        WIRES[call.wire].read(replace(request, body=json.dumps(body).encode())).text
        for body in ({**call.body, key: system}, {key: others})
    )
    return "\n".join(filter(None, [system_text, other_text.encode()[max(excess, 0) :].decode(errors="ignore")]))


def _with_unused_ids(reply: Reply, call: Call) -> Reply:
    """A script may give one Reply many times, but a provider never repeats an id in a conversation."""
    if call.provider == "mistral":
        return replace(reply, tool_calls=tuple(replace(each, id=rules.mistral_id()) for each in reply.tool_calls))
    ids = [each.id for each in reply.tool_calls]
    if len(set(ids)) == len(ids) and not any(f'"{id}"'.encode() in call.raw for id in ids):
        return reply
    return replace(reply, tool_calls=tuple(replace(each, id=new_id("call")) for each in reply.tool_calls))
