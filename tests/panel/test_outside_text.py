"""Whatever people, models and services write stays text."""

import json
from pathlib import Path

import pytest

import panel
from executor.models import Diff, RefusedHost
from panel.display import markdown
from panel.display.diff import files_of
from superagent.core.quality import reviews
from superagent.core.threads.models import Alias, Source
from superagent.core.tickets.models import Input, MandateEnd
from superagent.work import pause
from superagent.work.models import Work
from tests.support.panel import assessments, evidence
from tests.support.panel import factories as make
from tests.support.panel.forms import save
from tests.support.panel.hostile_markup import MARKUP, harmful

SCRIPT = 'javascript:evil()//" evil="1'


def marked_ticket(number, **fields):
    x = MARKUP
    thread = make.ThreadFactory(key=f"acme/widgets#{number}", name=x, title=x, url=SCRIPT)
    words = {"actor_name": x, "actor_id": x, "text": x, "url": SCRIPT, "about": x, "scope": x}
    ticket = make.TicketFactory(
        thread=thread,
        name=f"{number}{x}"[:100],
        title=x,
        branch=x,
        mandate__scope=x,
        mandate__repository=x,
        mandate__rules=[x],
        mandate__trigger=make.TriggerFactory(thread=thread, **words),
        **fields,
    )
    answer = {"rules": [{"id": x, "reason": x}], "target": x, "intent_evidence": [x]}
    for state in ["decided", "withheld", "unavailable", "waiting"]:
        trigger = make.TriggerFactory(thread=thread, candidate__state=state, **words)
        reasons = ["gate_refused", "unlisted_unaddressed", x]
        make.DecisionFactory(
            thread=thread, about=[trigger], ticket=ticket, reasons=reasons, rules=[x], explanation=x, answer=answer
        )
        Input.objects.create(ticket=ticket, trigger=trigger, state="handed_back")
    Input.objects.create(ticket=ticket, kind="check", note=x)
    make.ReportFactory(ticket=ticket, status="blocked", summary=x, question=x, detail=x)
    pull = make.PullRequestFactory(ticket=ticket, url=SCRIPT, thread__name=x)
    make.SubscriptionFactory(ticket=ticket, thread=pull.thread, unfollowed=x)
    for do in ["say", "push", "propose", "request_review"]:
        payload = {"do": do} | dict.fromkeys(["text", "branch", "sha", "title", "reviewer"], x)
        make.EffectFactory(thread=thread, ticket_id=ticket.id, payload=payload, state="failed", error=x, url=SCRIPT)
    kinds = ["user-prompt", "text", "thinking", "tool-call", "tool-return"]
    parts = [{"part_kind": kind, "content": x, "tool_name": x, "args": json.dumps({x: x})} for kind in kinds]
    make.StepFactory(ticket=ticket, parts=parts, delegated=x)
    RefusedHost.objects.create(ticket=ticket, host=x)
    evidence.give_everything(ticket, x)
    Diff.objects.create(ticket=ticket, sha="abc", patch=f"diff --git a/{x} b/{x}\n{x}\n@@ -1 +1 @@ {x}\n+{x}\n")
    for outcome in ["filtered", "failed"]:
        told = {
            "guid": x,
            "event": x,
            "sender": x,
            "url": SCRIPT,
            "reason": f"the Source {x.replace(' ', '')} is switched off {x}",
        }
        make.DeliveryFactory(thread_key=thread.key, outcome=outcome, payload=b"{}", **told)
    Work.objects.create(kind="eval", key=str(thread.id), failures=3, error=x)
    return ticket


def marked_assessments(ticket):
    """Returns the pages that show them."""
    x = MARKUP
    said = [{"author": x, "listed": False, "text": x, "about": x}]
    known = dict.fromkeys(["name", "title", "scope", "thread", "state"], x) | {"id": ticket.id}
    related = [{"thread": x, "title": x, "messages": said}]
    shown = {"requests": said, "conversation": said * 4, "related": related, "tickets": [known]}
    words = {"rule": x, "text": x, "reason": x, "shown": shown, "thread": ticket.thread, "ticket": ticket}
    reviewed, waiting = (assessments.assessment(x, mode="backtest", **words) for _ in range(2))
    reviews.review(reviewed, "right", by="admin")
    reviews.review(assessments.assessment(x, **words), "wrong", by=x)
    gone = make.DecisionFactory(thread=ticket.thread)
    trial = assessments.trial({waiting: "would_accept", gone: "ignore"}, state="failed", note=x, by=x)
    return ["/decisions/review/", f"/decisions/review/{reviewed.id}/", f"/decisions/trials/{trial.id}/"]


@pytest.mark.slow
def test_markup_in_every_outside_field_stays_text(db, redis_server, admin_client):
    make.install()
    asking = marked_ticket(1, stage="person/answer", question=MARKUP, start_error=MARKUP)
    stopped = marked_ticket(2, stage="", outcome="stopped")
    MandateEnd.objects.create(mandate=stopped.mandate, status="withdrawn", reason=MARKUP)
    blocked, _ = marked_ticket(3, stage="person/blocked"), marked_ticket(4, stage="person/review")
    make.TicketFactory(title=MARKUP)
    make.DeliveryFactory(thread_key=MARKUP)
    Alias.objects.create(source_id="widgets", actor_id=MARKUP, name=MARKUP)
    Source.objects.update(state={"trouble": {"what": f"Lost {MARKUP}", "remedy": MARKUP}})
    Work.objects.filter(kind="poll").update(failures=3, error=MARKUP)
    pause.pause(by=MARKUP)

    paths = ["/", "/tickets/", "/threads/", "/decisions/", "/sources/", "/sources/widgets/"]
    paths += [f"/tickets/{asking.id}/{tab}" for tab in ["", "transcript/", "transcript/after/0/", "changes/"]]
    paths += [f"/tickets/{stopped.id}/", f"/tickets/{blocked.id}/", f"/threads/{asking.thread_id}/"]
    paths += [*marked_assessments(asking), "/tickets/value/"]
    pages = {path: admin_client.get(path, {"x": MARKUP}) for path in paths}
    pages |= {q: admin_client.get("/search/", {"q": q}) for q in ["#1", "#99", "marquee", MARKUP]}
    pages["refresh"] = admin_client.get(f"/tickets/{asking.id}/", headers={"HX-Request": "true"})
    pages["unsent"] = admin_client.post(f"/tickets/{stopped.id}/reply/", {"text": MARKUP})
    pages["narrowed"] = admin_client.get("/tickets/value/", {"source": MARKUP, "rule": MARKUP})
    pages["preview"] = save(admin_client, "/admin/policy/", {"policy.sources.widgets.allowed": "", "preview": "1"})
    pages["request"] = admin_client.post("/requests/", {"source": MARKUP, "text": MARKUP})
    for name, page in pages.items():
        assert ("&lt;marquee evil=1&gt;X" in page.text, harmful(page.text)) == (True, []), name
    assert len(harmful(MARKUP)) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**a** `<b>`", "<p><strong>a</strong> <code>&lt;b&gt;</code></p>"),
        ("# Admin", '<p class="title">Admin</p>'),
        ("![a](https://x.test/i)", '<p>!<a href="https://x.test/i" rel="nofollow noopener noreferrer">a</a></p>'),
        ("a\nb\n\n```\nc\n![d]: <e>\n```", "<p>a<br>\nb</p>\n<pre><code>c\n![d]: &lt;e&gt;\n</code></pre>"),
        ("- ~~a~~\n- \\<b>", "<ul>\n<li><del>a</del></li>\n<li>&lt;b&gt;</li>\n</ul>"),
        ("<https://x.test>", '<p><a href="https://x.test" rel="nofollow noopener noreferrer">https://x.test</a></p>'),
        ("<!-- hidden -->", "<p>&lt;!-- hidden --&gt;</p>"),
        ("[hidden]: https://x.test", "<p>[hidden]: https://x.test</p>"),
        (
            "[a](//x.test) [b](data:image/png;base64,AA)",
            " ".join(f'<a rel="nofollow noopener noreferrer">{each}</a>' for each in "ab").join(["<p>", "</p>"]),
        ),
    ],
)
def test_markdown(text, expected):
    assert markdown.render(text).strip() == expected


def test_very_long_markdown_is_shown_whole_and_plain():
    assert markdown.render("*<a>*" * 20_000).count("*&lt;a&gt;*") == 20_000


def test_page_shows_fewer_messages_when_they_are_long(db, redis_server, admin_client):
    make.install()
    thread = make.ThreadFactory()
    for number in range(12):
        make.TriggerFactory(thread=thread, text=f"Message {number}. {'&' * 65_000}")
    page = admin_client.get(f"/threads/{thread.id}/").text
    assert ("Message 11." in page, "Message 0." in page, "until=" in page) == (True, False, True)


def test_no_template_normalises_a_whole_text_to_cut_it():
    templates = Path(panel.__file__).parent.rglob("*.html")
    assert [each.name for each in templates if "truncatechars" in each.read_text(encoding="utf-8")] == []


def test_diff_is_not_misled_by_names_or_content():
    patch = (
        "diff --git a/x b/y z b/x b/y z\n--- a/x b/y z\n+++ b/x b/y z\n@@ -5,2 +5,2 @@\n"
        "--- a comment\n+diff --git a/no b/no\x0c+\n kept\n"
        "diff --git a/old b/a new name\nsimilarity index 100%\nrename from old\nrename to a new name\n"
        "diff --git a/p.png b/p.png\nBinary files a/p.png and b/p.png differ"
    )
    files = files_of(patch)
    assert [(each.name, each.added, each.removed) for each in files] == [
        ("x b/y z", 1, 1),
        ("a new name", 0, 0),
        ("p.png", 0, 0),
    ]
    assert [(line.old, line.new) for line in files[0].lines[1:]] == [("5", ""), ("", "5"), ("6", "6")]
