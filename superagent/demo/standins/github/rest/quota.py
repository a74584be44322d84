"""The primary rate limit, and conditional requests, which do not count against it."""

import hashlib
import time
from collections.abc import Callable

from superagent.demo.standins.exchange import Refusal, Request, Response


class Quota:
    def __init__(self) -> None:
        self.limit = 5000
        self.reset()

    def reset(self) -> None:
        self.used = 0
        self.resets_at = int(time.time()) + 3600

    def exhaust(self) -> None:
        self.used = self.limit

    def meter(self, request: Request, answer: Callable[[], Response]) -> Response:
        if time.time() >= self.resets_at:
            self.reset()
        if self.used >= self.limit:
            raise Refusal(403, "API rate limit exceeded for user.", headers=self._headers())
        self.used += 1
        response = answer()
        if request.method != "GET" or response.status != 200:
            return Response(response.status, response.body, {**response.headers, **self._headers()})
        # The ETag depends on the token and the body, but not on the Link header.
        etag = f'W/"{hashlib.sha256(request.headers.get("Authorization", "").encode() + response.body).hexdigest()}"'
        if request.headers.get("If-None-Match") == etag:
            self.used -= 1
            return Response(304, headers={"ETag": etag, **self._headers()})
        return Response(200, response.body, {**response.headers, "ETag": etag, **self._headers()})

    def _headers(self) -> dict[str, str]:
        numbers = {"Limit": self.limit, "Used": self.used, "Remaining": self.limit - self.used, "Reset": self.resets_at}
        return {f"X-RateLimit-{name}": str(number) for name, number in numbers.items()}
