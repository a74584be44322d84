"""What `scale` times, inside the process of one installation. Requests go through every middleware and the view."""

import hashlib
import hmac
import json
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import count

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from sources.github.settings import account_named
from superagent.core.threads.models import Thread
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Stage
from superagent.work import broker, readiness
from superagent.work.queues import Queue
from superagent.work.sweep import sweep

REPOSITORY = {"full_name": "acme/widgets", "private": False}
ALICE = {"id": 1, "login": "alice"}

_new_numbers = count(10**8)
_github = Client()


def seconds_of(name: str) -> float:
    for queue in Queue:  # as if Celery processes ran, without their taking the work away
        broker.client().delete(settings.REDIS_PREFIX + queue)
        readiness.record_pulse(queue)
    action = ACTIONS[name]()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _webhook(event: str, **fields: object) -> Callable[[], None]:
    body = json.dumps({"repository": REPOSITORY, "sender": ALICE, **fields}).encode()
    secret = account_named("main").webhook_secret.get_secret_value().encode()
    headers = {
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret, body, hashlib.sha256).hexdigest(),
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": str(next(_new_numbers)),
    }

    def post() -> None:
        reply = _github.post("/webhooks/github/main/", body, "application/json", headers=headers)
        assert reply.json().get("outcome") == "stored", reply.content

    return post


def _comment(number: int, words: str) -> Callable[[], None]:
    url, comment = f"https://github.example/acme/widgets/issues/{number}", next(_new_numbers)
    post = {"user": ALICE, "created_at": timezone.now().isoformat()}
    return _webhook(
        "issue_comment",
        action="created",
        issue={"id": number, "number": number, "title": "A typo", "html_url": url, "body": "In the greeting.", **post},
        comment={"id": comment, "html_url": f"{url}#issuecomment-{comment}", "body": words, **post},
    )


def _follow_up() -> Callable[[], None]:
    thread = Thread.objects.get(id=Ticket.objects.filter(stage=Stage.QUEUED).latest("id").thread_id)
    return _comment(int(thread.key.partition("#")[2]), "The footer has it too.")


@cache
def _browser() -> Client:
    browser = Client()
    admin, _ = User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)
    browser.force_login(admin, "django.contrib.auth.backends.ModelBackend")
    return browser


def _page(path: str, shows: str, *, headers: dict[str, str] | None = None, **query: str) -> Callable[[], None]:
    browser = _browser()

    def get() -> None:
        reply = browser.get(path, query, headers=headers)
        assert reply.status_code == 200, reply.status_code
        assert shows.encode() in reply.content, f"{path} does not show {shows!r}"

    return get


_search = partial(_page, "/search/")

# Each entry prepares the action that is timed. Actions that store come last, so the others see only the seeded rows.
ACTIONS: dict[str, Callable[[], Callable[[], None]]] = {
    "Sweep": lambda: sweep,
    "Overview": lambda: _page("/", "Awaiting review"),
    "Overview, its refresh": lambda: _page("/", "Awaiting review", headers={"HX-Request": "true"}),
    "Search for a link": lambda: _search(
        "#issuecomment-21", q="https://github.example/acme/widgets/issues/9#issuecomment-21"
    ),
    "Search for `#12`": lambda: _search("/threads/12/", q="#12"),
    "Search for words": lambda: _search("the tooltip on the billing page", q="tooltip billing"),
    "Search for words that match nothing": lambda: _search("Nothing was found.", q="xylophone quartz"),
    "Intake of a request": lambda: _comment(next(_new_numbers), "@acme-agent please fix this"),
    "Intake of a follow-up": _follow_up,
    "Intake of a push to the base": lambda: _webhook("push", ref="refs/heads/main"),
}


def names() -> list[str]:
    return list(ACTIONS)
