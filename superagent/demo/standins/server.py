"""What every stand-in shares: a router, a request log and fault injection."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import Self

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.faults import Drop, Fault, Faults, Stall
from superagent.demo.standins.listener import Listener

View = Callable[..., Response]


class Routes:
    """Views by method and path. A view takes the stand-in, the request and the pattern's named groups."""

    def __init__(self, *included: "Routes") -> None:
        self._routes: list[tuple[str, re.Pattern[str], View]] = [route for routes in included for route in routes]

    def __iter__(self) -> Iterator[tuple[str, re.Pattern[str], View]]:
        return iter(self._routes)

    def on(self, method: str, pattern: str) -> Callable[[View], View]:
        def register(view: View) -> View:
            self._routes.append((method, re.compile(pattern), view))
            return view

        return register

    def dispatch(self, context: object, request: Request) -> Response:
        for method, pattern, view in self._routes:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                return view(context, request, **match.groupdict())
        raise Refusal(404, "Not Found")


class StandIn(ABC):
    """A service that listens from its creation until `stop`, or the end of its `with` block."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self._faults = Faults()
        self._stopped = False
        self._listener = Listener(self._serve)
        self.url = f"http://127.0.0.1:{self._listener.server_port}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._stopped = True
        self._listener.stop()
        self._faults.clear()

    @property
    def crashes(self) -> list[BaseException]:
        """Returns the exceptions that routes and scripts have raised. Each was answered with a 500."""
        return self._listener.crashes

    def fail(
        self,
        method: str,
        pattern: str,
        status: int = 502,
        *,
        times: int | None = 1,
        after: bool = False,
        headers: Mapping[str, str] | None = None,
        message: str = "Server Error",
        containing: str = "",
    ) -> None:
        """Answer with an error where `pattern` is found in the path; with `times=None`, until cleared."""
        self._faults.add(Fault(method, pattern, Refusal(status, message, headers=headers), times, after, containing))

    def drop(self, method: str, pattern: str, *, after: bool = False, containing: str = "") -> None:
        """Close the connection with no reply. `containing` is sought in the body, to tell GraphQL calls apart."""
        self._faults.add(Fault(method, pattern, Drop(), times=1, after=after, containing=containing))

    def stall(self, method: str, pattern: str, seconds: float, *, after: bool = False) -> None:
        """Wait, then carry on as usual, even if the client has given up. Clearing the faults ends the wait."""
        self._faults.add(Fault(method, pattern, Stall(seconds), times=1, after=after))

    def requests_to(self, method: str, pattern: str, containing: str = "") -> list[Request]:
        """Returns the logged requests with this method, `pattern` in their path and `containing` in their body."""
        return list(filter(Fault(method, pattern, Drop(), None, False, containing).matches, self.requests))

    def clear_faults(self) -> None:
        self._faults.clear()

    @abstractmethod
    def respond(self, request: Request) -> Response:
        """Answer a request, or raise a Refusal."""

    @abstractmethod
    def word(self, request: Request, refusal: Refusal) -> Response:
        """Put a refusal in the service's error format."""

    def _serve(self, request: Request) -> Response | None:
        # The fault is taken first, so that whoever sees the request in the log may clear the faults without a race.
        fault = self._faults.take(request)
        self.requests.append(request)
        response = self._answer_with_fault(fault, request) if fault else self._answer(request)
        request.status = response.status if response else None
        return response

    def _answer(self, request: Request) -> Response:
        try:
            return self.respond(request)
        except Refusal as refusal:
            return self.word(request, refusal)

    def _answer_with_fault(self, fault: Fault, request: Request) -> Response | None:
        response = self._answer(request) if fault.after else None
        match fault.effect:
            case Refusal() as refusal:
                return self.word(request, refusal)
            case Drop():
                return None
            case Stall(seconds, released):
                released.wait(seconds)
                return None if self._stopped else response or self._answer(request)
