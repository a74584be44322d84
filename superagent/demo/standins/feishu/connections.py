"""The server's end of the long connection, on a loopback websocket."""

import json
import secrets
import threading
from concurrent.futures import Future
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.feishu.events import ANSWER_SECONDS, Answer
from superagent.demo.standins.feishu.frames import CONTROL, DATA, Frame

LARGEST_PART = 4096
CLIENT_CONFIG = {"ReconnectCount": -1, "ReconnectInterval": 1, "ReconnectNonce": 0, "PingInterval": 120}


class Connections:
    def __init__(self) -> None:
        self.open: list[ServerConnection] = []
        self.ticket = secrets.token_hex(16)
        self._answers: dict[str, Future[Json]] = {}
        self._server = serve(self._hold, "127.0.0.1", 0)
        self._thread = threading.Thread(target=self._server.serve_forever, daemon=True)
        self._thread.start()

    @property
    def url(self) -> str:
        port = self._server.socket.getsockname()[1]
        return f"ws://127.0.0.1:{port}/ws/v2?device_id=1&service_id=1&ticket={self.ticket}"

    def push(self, payload: Json) -> Answer:
        """Send an event on the newest open connection, in parts if it is large. Returns the acknowledgement."""
        data, name = json.dumps(payload).encode(), secrets.token_hex(8)
        parts = [data[start : start + LARGEST_PART] for start in range(0, len(data), LARGEST_PART)]
        answer = self._answers[name] = Future()
        for number, part in enumerate(parts):
            headers = {"type": "event", "message_id": name, "trace_id": name, "sum": str(len(parts))}
            self.open[-1].send(Frame(DATA, headers | {"seq": str(number)}, part).encode())
        body = answer.result(ANSWER_SECONDS)
        return Answer(body["code"], body)

    def hang_up(self) -> None:
        while self.open:
            self.open.pop().close()

    def stop(self) -> None:
        self._server.shutdown()
        self._thread.join()
        self.hang_up()

    def _hold(self, connection: ServerConnection) -> None:
        if not (connection.request and connection.request.path.endswith(self.ticket)):
            return
        self.open.append(connection)
        with suppress(ConnectionClosed):
            for data in connection:
                assert isinstance(data, bytes)
                frame = Frame.decode(data)
                if frame.method == CONTROL:
                    connection.send(Frame(CONTROL, {"type": "pong"}, json.dumps(CLIENT_CONFIG).encode()).encode())
                else:
                    self._answers.pop(frame.headers["message_id"]).set_result(json.loads(frame.payload))
        with suppress(ValueError):
            self.open.remove(connection)
