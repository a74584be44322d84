"""The running Feishu stand-in: who may call it, and what a test or the demo can do to it."""

import secrets
import threading

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.feishu import events, shapes
from superagent.demo.standins.feishu.api import routes
from superagent.demo.standins.feishu.chats import Chat, Message, Person
from superagent.demo.standins.feishu.connections import CLIENT_CONFIG, Connections
from superagent.demo.standins.feishu.tenant import Tenant, refusal
from superagent.demo.standins.server import StandIn


class Feishu(StandIn):
    """People write from Python and wait for their event, which goes to `webhook_url` or an open long connection."""

    def __init__(self) -> None:
        self.app_id = f"cli_{secrets.token_hex(8)}"
        self.bot = Person("agent", self.app_id)
        self.tenant = Tenant(self.bot)
        self.verification_token = secrets.token_hex(16)
        self.encrypt_key = ""
        self.webhook_url: str | None = None
        self.connections: Connections | None = None  # until a client asks for their address
        self._lock = threading.Lock()
        super().__init__()

    def stop(self) -> None:
        super().stop()
        if self.connections:
            self.connections.stop()

    @property
    def is_connected(self) -> bool:
        return bool(self.connections and self.connections.open)

    def person(self, name: str) -> Person:
        self.tenant.people.append(person := Person(name))
        return person

    def group(self, *members: Person) -> Chat:
        self.tenant.chats.append(chat := Chat(self.bot, list(members), self._announce))
        return chat

    def direct(self, person: Person) -> Chat:
        self.tenant.chats.append(chat := Chat(self.bot, [person], self._announce, is_direct=True))
        return chat

    def event(self, event_type: str, event: Json) -> Json:
        app = {"app_id": self.app_id, "tenant_key": shapes.TENANT, "token": self.verification_token}
        header = {"event_id": secrets.token_hex(16), "event_type": event_type, **app}
        return {"schema": "2.0", "header": header, "event": event}

    def event_of(self, message: Message) -> Json:
        """Returns the message's event, with a new `event_id` each time, as when Feishu repeats an event."""
        return self.event("im.message.receive_v1", shapes.received(message))

    def deliver(self, payload: Json) -> events.Answer | None:
        """Send an event on the long connection or to the webhook. Returns the answer, or None if nobody listens."""
        if self.connections and self.is_connected:
            return self.connections.push(payload)
        return events.post(self.webhook_url, payload, self.encrypt_key) if self.webhook_url else None

    def respond(self, request: Request) -> Response:
        with self._lock:
            match request.method, request.path:
                case "POST", "/open-apis/auth/v3/tenant_access_token/internal":
                    return Response.of(self._token(request.json))
                case "POST", "/callback/ws/endpoint":
                    return Response.of(self._endpoint(request.json))
            if request.headers.get("Authorization", "").removeprefix("Bearer ") not in self.tenant.tokens:
                raise refusal(99991663, "Invalid access token for authorization.")
            self.tenant.count_call(request.path)
            return routes.dispatch(self.tenant, request)

    def word(self, request: Request, refusal: Refusal) -> Response:
        error = {"code": refusal.details.get("code", refusal.status), "msg": refusal.message}
        return Response.of(error, refusal.status, refusal.headers)

    def _token(self, body: Json) -> Json:
        if (body.get("app_id"), body.get("app_secret")) != (self.app_id, self.tenant.app_secret):
            return {"code": 10014, "msg": "app secret invalid"}
        self.tenant.tokens.add(token := f"t-{secrets.token_hex(20)}")
        return {"code": 0, "msg": "ok", "tenant_access_token": token, "expire": 7200}

    def _endpoint(self, body: Json) -> Json:
        if (body.get("AppID"), body.get("AppSecret")) != (self.app_id, self.tenant.app_secret):
            return {"code": 1000040345, "msg": "app_id or app_secret is invalid"}
        self.connections = self.connections or Connections()
        return {"code": 0, "msg": "", "data": {"URL": self.connections.url, "ClientConfig": CLIENT_CONFIG}}

    def _announce(self, message: Message) -> None:
        enough = {"im:message.p2p_msg:readonly" if message.chat.is_direct else "im:message.group_msg"}
        if self.bot in message.mentions and not message.chat.is_direct:
            enough.add("im:message.group_at_msg:readonly")
        if enough & self.tenant.scopes and (answer := self.deliver(self.event_of(message))):
            assert answer.status == 200, answer
            message.answer = answer.body
