"""Translating GitHub's payloads."""

from contextlib import suppress

from pydantic import ValidationError

from sources.github.webhook import default_branch_ci, head_events, review_deliveries, translate
from sources.github.webhook.delivery_address import note_address
from sources.webhooks import Filtered
from superagent.core.threads.models import Delivery
from tests.fuzz.inputs import keys_in, varied
from tests.support.costly_texts import LONGEST_COMMENT

USER = {"id": 1, "login": "alice", "type": "User"}
AT = "2026-01-01T10:00:00Z"
POST = {"id": 2, "user": USER, "body": "Hi @bob", "html_url": "/issues/1", "created_at": AT, "updated_at": AT}
ISSUE = POST | {"number": 1, "title": "A title", "state": "open", "closed_at": None}
INLINE = {"path": "a", "line": 3, "start_line": 1, "side": "RIGHT", "start_side": "RIGHT", "diff_hunk": "@@\n+a\n-b"}
RUN = {"head_sha": "a" * 40, "head_branch": "main", "conclusion": "failure", "name": "CI", "event": "push"}
PAYLOAD = {
    "action": "created",
    "comment": POST | INLINE | {"pull_request_review_id": 3, "in_reply_to_id": None, "original_line": 3},
    "review": POST | {"state": "approved", "submitted_at": AT},
    "issue": ISSUE,
    "pull_request": ISSUE,
    "repository": {"full_name": "acme/widgets", "private": False, "default_branch": "main"},
    "sender": USER,
    "assignee": USER,
    "label": {"name": "agent"},
    "changes": {"body": {"from": "Hi"}, "title": None, "old_issue": None},
    "workflow_run": POST | RUN | {"workflow_id": 4, "run_attempt": 1},
    "check_run": RUN,
    "ref": "refs/heads/main",
}
EVENTS = [*translate.REQUEST_EVENTS, "workflow_run", "check_run", "check_suite", "status", "push"]

LONGEST = LONGEST_COMMENT
SEEDS = [
    *(f"action={each}" for each in ("opened", "edited", "labeled", "assigned", "submitted", "closed", "completed")),
    "body=«a »@bob¦diff_hunk=«+a\n»¦line=-1¦id=1e400",
    "created_at=0001-01-01T00:00:00+23:59¦updated_at=9999-12-31T23:59:59Z¦submitted_at=9999-12-31T23:59:59-23:59",
    *keys_in(PAYLOAD),
]


def run(data):
    payload = varied(PAYLOAD, data)
    note_address(Delivery(), payload)
    for event in EVENTS:
        with suppress(Filtered, ValidationError):
            head_events.checked_commit(event, payload)
            head_events.moved_branch(event, payload)
            translate.changed_thread(event, payload)
            default_branch_ci.completed_run(event, payload)
            scope = translate.scope_of(event, payload.get("action"))
            if review_deliveries.is_part(event, payload):
                context, part = review_deliveries.parse(event, payload, "bob")
                context.created(part.submitted(None) if "comment" in event else part.on(context.issue))
            else:
                translate.translate(scope, payload, login="bob", label="agent", event=event)
