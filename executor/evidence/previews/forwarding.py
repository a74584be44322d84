"""Passing one request to the application in a preview's sandbox. Only known headers go either way."""

import re
from collections import deque
from http.client import HTTPException

from executor.evidence import application
from executor.evidence.previews.relay import LARGEST_BODY, PageAnswer, PageRequest
from executor.sandbox.session import Sandbox

MOST_COOKIES = 200
# A company's proxy adds headers that hold credentials, and obeys some in an answer, such as X-Accel-Redirect.
REQUEST_HEADERS = re.compile(
    r"(?i)accept(-language)?|content-type|cookie|origin|referer|range|user-agent|sec-fetch-\w+|x-requested-with"
    r"|x-[cx]srf-?token|(hx|next|turbo|x-inertia)(-[\w-]+)?|rsc"
)
_ANSWER_HEADERS = re.compile(
    r"(?i)content-(type|encoding|language|disposition|range)|accept-ranges|location|set-cookie"
    r"|(hx|x-inertia|x-nextjs)(-[\w-]+)?"
)
# A cookie stays with its host. Python's parser would take an attribute that it does not know for another cookie.
_KEPT_ATTRIBUTE = re.compile(r"(?i)\s*(?:(?:path|expires|max-age|samesite)=|(?:secure|httponly)$)")


class Forwarder:
    """The application gets back only cookies that it has set itself, so none of the panel's or of another site's."""

    def __init__(self, sandbox: Sandbox, port: int) -> None:
        self._sandbox, self._port = sandbox, port
        self._itself = re.compile(rf"^http://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):{port}(?![0-9])")
        self._cookies: deque[str] = deque(maxlen=MOST_COOKIES)

    def forward(self, request: PageRequest) -> PageAnswer:
        sent = (request.method, request.target, self._headers_of(request), request.body or None)
        try:
            with application.asking(self._sandbox, self._port, *sent) as response:
                body = response.read(LARGEST_BODY + 1)
        except (OSError, HTTPException, ValueError):
            return PageAnswer.of_the_host(502, "The application in this preview gave no answer.")
        if len(body) > LARGEST_BODY or not 200 <= response.status < 600:
            return PageAnswer.of_the_host(502, f"A preview carries plain answers of up to {LARGEST_BODY >> 20} MB.")
        known = [each for each in response.getheaders() if _ANSWER_HEADERS.fullmatch(each[0]) and each[1].isprintable()]
        headers = [(name, self._for_the_browser(name.lower(), value, request.origin)) for name, value in known]
        return PageAnswer(status=response.status, headers=headers, body=body)

    def _headers_of(self, request: PageRequest) -> dict[str, str]:
        headers = {}
        for name, value in request.headers:
            if name.lower() in {"origin", "referer"}:
                if f"{value}/".startswith(f"{request.origin}/"):
                    headers[name] = f"http://localhost:{self._port}{value.removeprefix(request.origin)}"
            elif name.lower() != "cookie":
                headers[name] = value
            elif own := [each.strip() for each in value.split(";") if each.strip() in self._cookies.copy()]:
                headers[name] = "; ".join(own)
        return headers

    def _for_the_browser(self, name: str, value: str, origin: str) -> str:
        if name == "set-cookie":
            pair, *attributes = (each.strip() for each in value.split(";"))
            if pair not in self._cookies.copy():
                self._cookies.append(pair)
            return "; ".join([pair, *filter(_KEPT_ATTRIBUTE.match, attributes)])
        return self._itself.sub(origin, value)
