"""Who may see a preview. Its host never gets the panel's cookie, so the panel hands a visitor over with a pass.

A visit lasts only as long as the session that it came from. Each function may raise RedisError.
"""

import secrets
from importlib import import_module
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest
from pydantic import BaseModel

from executor.evidence.previews.relay import key
from superagent.work import broker

PASS_SECONDS = 60
VISIT_SECONDS = 12 * 3600


class Visit(BaseModel):
    ticket: int
    origin: str
    page: str  # where it begins
    session: str

    def holds_at(self, host: str) -> bool:
        """Whether it is for this host, and its person is still signed in."""
        request = HttpRequest()
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(self.session)
        return urlsplit(f"//{host}").hostname == urlsplit(self.origin).hostname and get_user(request).is_authenticated


def issue_pass(visit: Visit) -> str:
    return _kept("pass", visit, PASS_SECONDS)


def redeem(token: str) -> Visit | None:
    """A pass works once, as it is part of an address, which logs and a browser's history keep."""
    found = broker.client().get(name := key(f"pass:{token}"))
    return Visit.model_validate_json(found) if found and broker.client().delete(name) else None


def begin(visit: Visit) -> str:
    """Returns the value for the visitor's cookie."""
    return _kept("visit", visit, VISIT_SECONDS)


def find(token: str) -> Visit | None:
    found = broker.client().get(key(f"visit:{token}"))
    return Visit.model_validate_json(found) if found else None


def _kept(kind: str, visit: Visit, seconds: int) -> str:
    token = secrets.token_urlsafe(32)
    broker.client().set(key(f"{kind}:{token}"), visit.model_dump_json(), ex=seconds)
    return token
