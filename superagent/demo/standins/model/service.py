"""The running model stand-in: it validates a request as a provider would, then asks the script."""

import secrets
from dataclasses import replace
from typing import Protocol

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.model import anthropic, chat, responses
from superagent.demo.standins.model.script import Call, Reply, Script, in_order, new_id
from superagent.demo.standins.server import StandIn


class WireFormat(Protocol):
    def read(self, request: Request) -> Call: ...
    def check(self, call: Call) -> None: ...
    def write(self, call: Call, reply: Reply) -> Response: ...


WIRES: dict[str, WireFormat] = {
    "/v1/chat/completions": chat,
    "/chat/completions": chat,
    "/v1/responses": responses,
    "/v1/messages": anthropic,
}

ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class ScriptedModel(StandIn):
    def __init__(self, script: Script | None = None) -> None:
        self.script: Script = script or in_order()
        self.api_key = f"sk-{secrets.token_hex(24)}"
        self.calls: list[Call] = []
        """Every authorised call that could be read, including those then refused with a 400."""
        super().__init__()

    def respond(self, request: Request) -> Response:
        headers = request.headers
        if headers.get("Authorization") != f"Bearer {self.api_key}" and headers.get("x-api-key") != self.api_key:
            raise Refusal(401, "Incorrect API key provided.")
        wire = WIRES.get(request.path)
        if wire is None or request.method != "POST":
            raise Refusal(404, f"Invalid URL ({request.method} {request.path})")
        if not request.json.get("model"):
            raise Refusal(400, "Missing required parameter: 'model'.")
        try:
            call = wire.read(request)
            self.calls.append(call)
            wire.check(call)
        except KeyError as missing:
            raise Refusal(400, f"Missing required parameter: {missing}.") from missing
        return wire.write(call, _with_unused_ids(self.script(call), call))

    def word(self, request: Request, refusal: Refusal) -> Response:
        kind = ERROR_TYPES.get(refusal.status, "api_error" if refusal.status >= 500 else "invalid_request_error")
        error = {"type": kind, "message": refusal.message}
        if WIRES.get(request.path) is anthropic:
            return Response.of({"type": "error", "error": error}, refusal.status, refusal.headers)
        return Response.of({"error": {**error, "param": None, "code": None}}, refusal.status, refusal.headers)


def _with_unused_ids(reply: Reply, call: Call) -> Reply:
    """A script may give one Reply many times, but a provider never repeats an id in a conversation."""
    ids = [each.id for each in reply.tool_calls]
    if len(set(ids)) == len(ids) and not any(f'"{id}"'.encode() in call.raw for id in ids):
        return reply
    return replace(reply, tool_calls=tuple(replace(each, id=new_id("call")) for each in reply.tool_calls))
