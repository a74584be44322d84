"""This fills the database with a made-up team's afternoon, so that every page has something to show."""

import json
from datetime import timedelta
from types import SimpleNamespace

from django.db.models import QuerySet
from django.utils import timezone

from executor.causes import SetupNote
from executor.models import Diff, RefusedHost
from executor.setup_plan import CommandResult, Environment, Project
from superagent.core.lessons.causes import LessonCause
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Day, Input, Ticket
from superagent.work.models import Work
from tests.support.panel import evidence
from tests.support.panel import factories as make
from tests.support.world import configure

PATCH = """\
diff --git a/export/csv.py b/export/csv.py
index 3f1c2aa..9be01d4 100644
--- a/export/csv.py
+++ b/export/csv.py
@@ -18,7 +18,8 @@ def write_rows(rows, out):
     writer = csv.writer(out)
     writer.writerow(HEADER)
     for row in rows:
-        writer.writerow([row.id, row.created.strftime("%d/%m/%Y"), row.total])
+        created = row.created.astimezone(row.account.timezone)
+        writer.writerow([row.id, created.date().isoformat(), row.total])
     return out
diff --git a/tests/test_csv.py b/tests/test_csv.py
new file mode 100644
--- /dev/null
+++ b/tests/test_csv.py
@@ -0,0 +1,2 @@
+def test_late_order_keeps_its_local_date(order_at):
+    assert "2026-03-01" in export(order_at("23:30", "America/Los_Angeles"))
"""
DAILY_USD = [6.1, 9.4, 1.2, 0, 11.8, 14.3, 8.9, 17.6, 12.2, 0.8, 0, 10.4, 15.1, 7.42]


def ago(minutes):
    return timezone.now() - timedelta(minutes=minutes)


def dated(row, minutes, field="created_at"):
    """Past the guard of a model that refuses updates."""
    QuerySet(type(row)).filter(pk=row.pk).update(**{field: ago(minutes)})
    return row


def fill():
    make.install()
    configure("""
        sources.docs = { kind = "github", account = "main", repository = "acme/docs", receive_all = ["issues"] }
        policy.sources.widgets = { allowed = ["alice", "bo", "carmen"], bots = ["reviewbot"], sync = "writers" }
        policy.sources.docs.allowed = ["alice"]
    """)
    for back, usd in enumerate(reversed(DAILY_USD)):
        Day.objects.create(date=ago(back * 24 * 60).date(), micro_usd=usd * 10**6, tokens=usd * 400_000)
    _ticket(188, "Remove the unused billing flags", "bo", 2900, stage="", outcome="merged")
    _ticket(191, "Explain why the nightly import is slow", "carmen", 1500, stage="", outcome="completed")
    blocked = _ticket(204, "Upgrade the charting library to version 5", "bo", 190, stage="person/blocked")
    make.ReportFactory(ticket=blocked, status="blocked", summary="The new version cannot be downloaded.")
    RefusedHost.objects.create(ticket=blocked, host="packages.acme.example")
    review = _ticket(209, "Keep the search filter when paging", "carmen", 47, stage="person/review")
    make.ReportFactory(ticket=review, summary="The filter is now part of each page's link. Two tests cover it.")
    make.PullRequestFactory(ticket=review, thread__number=213, thread__title=review.title)
    evidence.give(review, **evidence.proven())
    refused, asking = _talk(), _question()
    for slot, title in enumerate(["Retry failed invoice emails", "Fix the dark theme's focus ring"]):
        working = _ticket(216 + slot, title, "alice", 3 - slot)
        Work.objects.create(kind="turn", key=str(working.id), queue="turns", slot=slot + 1, lease_until=ago(-60))
    _setup()
    _lessons(review)
    return SimpleNamespace(ticket=asking, blocked=blocked, refused=refused)


def _lessons(ticket):
    gone = {"state": "retired", "reason": LessonCause.LESSON_AUTHOR_LEFT(), "retired_at": ago(600)}
    for minutes, sender, text, fields in [
        (9000, "dmitri", "Wrap every query in a repository class.", gone),
        (4000, "bo", "Never edit a migration that has been merged.", {"paths": ["migrations/", "**/schema.sql"]}),
        (50, "carmen", "We always show times in the account's zone, never in UTC.", {}),
    ]:
        trigger = make.TriggerFactory(thread=ticket.thread, actor_name=sender, text=text)
        dated(make.LessonFactory(ticket=ticket, trigger=dated(trigger, minutes, "received_at"), **fields), minutes)


def _setup():
    web = {"directory": "web", "ecosystem": "npm", "manager": "pnpm", "tests": ["pnpm test"]}
    root = {"directory": ".", "ecosystem": "python", "manager": "uv", "tests": ["pytest"]}
    refusal = "ERR_PNPM_OUTDATED_LOCKFILE  pnpm-lock.yaml is not up to date with package.json"
    made = Environment(
        commit="3f1c2aa9be" * 4,
        projects=[Project(**root), Project(**web)],
        notes=[SetupNote.OTHER_VERSION(file="web/.nvmrc", tool="Node", wanted="24", found="22.11.0")],
        failures=[CommandResult(directory="web", command="pnpm install --frozen-lockfile", code=1, output=refusal)],
    )
    log = f"$ uv sync --frozen\n  Installed 84 packages\n$ cd web && pnpm install --frozen-lockfile\n  {refusal}\n"
    times = {"started_at": ago(215.7), "ended_at": ago(215)}
    make.tried(0, 1, output="212 tests ran.", state="partial", made=made, log=log, size_bytes=143_600_000, **times)


def _ticket(number, title, sender, minutes, *, text=None, scope="Only this fix, with a test.", **fields):
    thread = make.ThreadFactory(number=number, title=title)
    ticket = make.TicketFactory(
        thread=thread,
        title=title,
        name=f"{'-'.join(title.lower().split()[:4])}-{number}",
        since=ago(minutes),
        micro_usd=number * 4100,
        tokens=number * 2900,
        steps=number // 8,
        mandate__scope=scope,
        mandate__trigger__actor_name=sender,
        mandate__trigger__text=text or "@acme-agent please take this one.",
        **fields,
    )
    request = dated(ticket.mandate.trigger, minutes + 31, "received_at")
    Input.objects.create(ticket=ticket, trigger=request, owned=True, explicit=True, state="read")
    accept = {"kind": "accept", "reasons": ["explicit_request"], "explanation": "It asks for a specific change."}
    dated(make.DecisionFactory(thread=thread, about=[request], ticket=ticket, **accept), minutes + 30)
    make.DeliveryFactory(thread_key=thread.key, sender=sender)
    return ticket


def _question():
    question = "Should old exports keep `DD/MM/YYYY`, or may every export switch to **ISO dates**?"
    ticket = _ticket(
        212,
        "CSV export shows the wrong date for late orders",
        "alice",
        12,
        text="@acme-agent orders placed after 17:00 Pacific get tomorrow's date:\n\n```\n4412,02/03/2026,19.90\n```",
        scope="Use the account's time zone for dates in the CSV export, with a test.",
        stage="person/answer",
        question=question,
        branch="superagent/csv-export-shows-the-212",
    )
    said = {"thread": ticket.thread, "ticket_id": ticket.id}
    dated(make.EffectFactory(**said, text="I will make the export use the account's time zone."), 41)
    push = {"do": "push", "branch": ticket.branch, "sha": "9be01d47c2" * 4}
    dated(make.EffectFactory(**said, purpose="publication", payload=push), 25)
    make.PullRequestFactory(ticket=ticket, thread__number=214, thread__title=ticket.title, draft=True)
    dated(
        Input.objects.create(ticket=ticket, kind="check", note="tests failed on 9be01d4\ntest_old_format: FAILED"), 20
    )
    aside = make.TriggerFactory(
        thread=ticket.thread, actor_name="passerby", text="Same in the PDF export.", candidate__state="withheld"
    )
    Input.objects.create(ticket=ticket, trigger=dated(aside, 16, "received_at"), state="withheld")
    summary = "The dates are right now, but a test pins the old format."
    dated(make.ReportFactory(ticket=ticket, status="waiting", summary=summary, question=question), 12.1)
    dated(make.EffectFactory(**said, text=f"@alice {question}"), 12)
    Diff.objects.create(ticket=ticket, sha=push["sha"], patch=PATCH)
    _transcript(ticket)
    evidence.give_everything(ticket)
    return Ticket.objects.get(id=ticket.id)


def _transcript(ticket):
    def call(tool, **arguments):
        return {"part_kind": "tool-call", "tool_name": tool, "args": json.dumps(arguments)}

    for part in [
        {"part_kind": "user-prompt", "content": "alice: orders placed after 17:00 Pacific get tomorrow's date"},
        {"part_kind": "thinking", "content": "The date is probably formatted in UTC."},
        call("shell", command="grep -rn strftime export/"),
        {"part_kind": "tool-return", "content": 'export/csv.py:21: row.created.strftime("%d/%m/%Y")'},
        {"part_kind": "text", "content": "The export formats `created` in UTC. I will convert it first."},
        call("edit_file", path="export/csv.py", old="row.created.strftime", new="created.date().isoformat"),
        {"part_kind": "tool-return", "content": "Edited."},
        call("shell", command="pytest -q tests/test_csv.py"),
        {"part_kind": "tool-return", "content": "..F\n1 failed, 2 passed in 0.41s"},
    ]:
        make.StepFactory(ticket=ticket, parts=[part])


def _talk():
    """What started no work. Returns the message of someone who is not allowed."""
    typo = make.TriggerFactory(
        thread__number=207, thread__title="Typo on the sign-up page", addressing="none", text="Recieve → Receive"
    )
    rules = [{"id": "copy", "matched": True, "reason": "It states the new wording."}]
    answer = {"rules": rules, "target": "specified", "intent_evidence": [typo.text], "about_this_project": True}
    would = {"would_accept": True, "reasons": ["observe_mode"], "rules": ["copy"], "answer": answer}
    dated(make.DecisionFactory(thread=typo.thread, about=[typo], explanation="A stated wording fix.", **would), 95)
    dated(typo, 96, "received_at")
    refused = make.TriggerFactory(
        thread__number=211, thread__title="Add a dark mode", actor_name="devon", text="@acme-agent can you add this?"
    )
    dated(make.DecisionFactory(thread=refused.thread, about=[dated(refused, 58, "received_at")]), 57)
    reason = "the message does not address the agent"
    make.DeliveryFactory(thread_key=refused.thread.key, sender="bo", outcome="filtered", reason=reason)
    return Trigger.objects.get(id=refused.id)
