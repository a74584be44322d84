"""People read sentences: no page or notice shows a raw code or a Python value, or our English to a Chinese reader."""

import html
import logging
import re
from collections import defaultdict
from itertools import combinations, product

import pytest
from django.contrib.auth.models import User
from django.contrib.messages import get_messages
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.urls.exceptions import Resolver404
from django.utils.regex_helper import normalize

from policy.schema import DEFAULT_RULES
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Evidence
from superagent.core.lessons.models import Lesson
from superagent.core.threads.models import Thread
from superagent.ops.models import AuditEntry
from tests.support.panel import assessments, evidence, factories, raw_text, rehearsals, sample, troubles
from tests.support.panel.raw_text import Proofreader, Text, texts_of
from tests.support.panel.sign_in import openid_table
from tests.support.world import configure

pytestmark = pytest.mark.slow

LANGUAGES = ["en", "zh-hans"]
FOR_PROGRAMS = re.compile(r"(api/|webhooks/|metrics|healthz|readyz)")
# These need a secret link, or a visit to a sign-in provider. Only their refusal is read.
ONLY_REFUSED = {"setup/%(token)s/"}
SEARCHES = ["export", "nothing like it", "#211", "#77", "#214", "#9", "214", "acme/docs#9", "acme/other#9"]
# What is sent to every button, besides nothing at all.
TYPED = {"text": troubles.OUTSIDE.said, "host": "x1.test", "rule": "x1", "max_usd": "x1", "days": "0"}


def routes(patterns, prefix=""):
    """Yields the template of each route that is for people, its parameters and its view."""
    for pattern in patterns:
        regex = prefix + pattern.pattern.regex.pattern.removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, regex)
        elif not FOR_PROGRAMS.match(regex):
            yield *normalize(regex)[0], pattern.callback


def paths_of(template, names, view, values):
    """The route with each value that fits. A `pk` takes the rows that are listed under the path before it."""
    keys = [template.partition("/%(pk)")[0] if name == "pk" else name for name in names]
    assert set(keys) <= values.keys(), f"add the values that fit /{template} to the fixture `values`"
    keys = ["probe" if "first-run/test/" in template else key for key in keys]
    for chosen in product(*(values[key] for key in keys)):
        path = "/" + template % dict(zip(names, chosen, strict=True))
        try:
            yield from [path] * (resolve(path).func is view)
        except Resolver404:
            continue


@pytest.fixture
def values(db, redis_server, github, admin_user, admin_client):
    rows, started, trouble = sample.fill(), assessments.turned_down(), troubles.fill()
    configure(f'github.main.api_url = "{github.url}"\nprompts.overrides.delivery = "x1"')
    app = github.create_app()
    configure(f"github.app = {{ api_url = '{github.url}', app_id = {app.id}, private_key = '''{app.private_key}''' }}")
    configure(openid_table(github.url))
    admin_client.post(f"/decisions/trials/{trouble.trials[1].id}/stop/")
    rehearsed = rehearsals.fill()
    tickets = [rows.ticket, rows.blocked, *trouble.tickets]
    threads = [rows.ticket.thread, rows.refused.thread, trouble.messages[0].thread, trouble.tickets[-1].thread]
    threads.append(started.thread)
    found = {
        "tickets": tickets,
        "threads": [*threads, Thread.objects.get(key="acme/widgets#207"), Evidence.objects.last().decision.thread],
        "triggers": [rows.refused, *trouble.messages],
        "lessons": Lesson.objects.order_by("pk")[:2],
        "deliveries": trouble.deliveries,
        "messages": [Effect.objects.filter(state=each).first() for each in ["sent", "failed"]],
        "decisions/review": Evidence.objects.order_by("pk")[:3],
        "decisions/trials": trouble.trials,
        "tickets/rehearsals": rehearsed.runs,
        "tickets/rehearsals/cases": rehearsed.cases,
        "admin/people": [admin_user, User.objects.create(username="kim")],
    }
    return {key: [each.pk for each in some] for key, some in found.items()} | {
        "name": ["widgets", "docs", "main", "company", "before.png"],
        "probe": ["model"],
        "kind": ["github", "feishu", "oidc"],
        "account": ["main", "app"],
        "source": ["widgets"],
        "provider": ["gone"],
        "number": [1, 2],
        "after": [0],
        "shown": ["x1"],
        "part": ["delivery"],
        "key": ["policy.mode"],
        "token": ["used"],
    }


class Visit:
    """Keeps each piece of text that a reader is shown, with the first place of each kind where it was."""

    def __init__(self, language, user):
        self.language, self.user = language, user
        self.client = Client(headers={"Accept-Language": language})
        self.seen, self.opened = defaultdict(dict), set()

    def sign_in(self):
        self.client.cookies.clear()
        self.client.force_login(self.user)
        self.cookies = {name: each.value for name, each in self.client.cookies.items()}

    def open(self, path):
        """Reads the page, and those behind its filters and pagers. Returns the status."""
        self.opened.add(path)
        answer = self._send("get", path)
        if answer.status_code == 200 and answer.get("Content-Type", "").startswith("text/html"):
            for query in re.findall(r'href="(\?[^"#]+)', answer.text):
                if (link := path.partition("?")[0] + html.unescape(query)) not in self.opened:
                    self.open(link)
        return answer.status_code

    def press(self, path, data):
        """Undoes all that the button did, but for its entries in the audit record. Returns the status."""
        last = max(AuditEntry.objects.values_list("id", flat=True), default=0)
        with transaction.atomic():
            answer = self._send("post", path, data)
            entries = list(AuditEntry.objects.filter(id__gt=last).values("actor", "action", "subject", "outcome"))
            transaction.set_rollback(True)
        for entry in entries:
            if not AuditEntry.objects.filter(action=entry["action"], outcome=entry["outcome"]).exists():
                AuditEntry.objects.create(**entry)
        return answer.status_code

    def _send(self, method, path, data=None):
        self.client.cookies.clear()
        self.client.cookies.load(self.cookies)
        answer = getattr(self.client, method)(path, data)
        texts = [Text(str(each)) for each in get_messages(answer.wsgi_request)]
        if answer.get("Content-Type", "").startswith("text/html"):
            texts += texts_of(answer.text)
        for text in texts:
            self.seen[text].setdefault(answer.wsgi_request.resolver_match.route, f"{method.upper()} {path}")
        return answer


def outside_words():
    written = raw_text.phrases_in(sample, factories, assessments, evidence, rehearsals)
    rules = [each.instruction for each in DEFAULT_RULES]  # the team's own, once they are in the Policy
    return [*written, *rules, "Bad credentials", *vars(troubles.OUTSIDE).values()]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("language", LANGUAGES)
def test_no_page_or_notice_shows_a_raw_code_or_a_python_value(values, admin_user, language, caplog):
    caplog.set_level(logging.ERROR, "django.request")  # or its warnings of each refusal would bury the findings
    visit, statuses = Visit(language, admin_user), defaultdict(set)
    visit.sign_in()
    every = {each[0]: list(paths_of(*each, values)) for each in routes(get_resolver().url_patterns)}
    for template, paths in every.items():
        for path in paths:
            statuses[template].add(status := visit.press(path, TYPED))
            if status == 405:
                break
        visit.press(paths[0], {})
    for template, paths in every.items():
        for path in paths:
            statuses[template].add(status := visit.open(path))
            if status == 405:
                break
    for words in SEARCHES:
        visit.open(f"/search/?q={words.replace('#', '%23')}")
    for first, second in combinations(values["tickets/rehearsals"], 2):
        visit.open(f"/tickets/rehearsals/compare/?runs={first}&runs={second}")
    visit.cookies = {}
    visit.open("/sign-in/")
    visit.press("/sign-in/", {"username": "admin", "password": "wrong"})

    unreached = {template for template in every if statuses[template] <= {404, 405}}
    reader = Proofreader(outside_words())
    findings = [
        f"{', '.join(places.values())}: {'; '.join(faults)} in {text.words[:200]!r}"
        for text, places in visit.seen.items()
        if (faults := list(dict.fromkeys(reader.faults(text, in_chinese=language != "en"))))
    ]
    findings += [
        f"/{each}: never reached; add what fits it to the fixture `values`" for each in unreached - ONLY_REFUSED
    ]
    if findings:
        pytest.fail("\n".join([f"{len(findings)} texts are no sentences:", *sorted(findings)]), pytrace=False)


@pytest.fixture(scope="module")
def faults():
    reader = Proofreader(["Mind the footer"])
    return lambda page, **how: [fault for text in texts_of(page) for fault in reader.faults(text, **how)]


@pytest.mark.parametrize(
    "page",
    [
        "<p>The Ticket's stage is person/review.</p>",
        "<code>gate_refused, not_received</code>",
        "<code>specified</code>",
        "<b>withheld</b>",
        '<a title="stopped_by">Stopped</a>',
        '<input aria-label="review-judge">',
        "<b>issue_comment</b>",
        "<dd>None</dd>",
        "<p>It failed: {&#x27;error&#x27;: 1}</p>",
        '<pre>["copy"]</pre>',
        "<p>&lt;Ticket: Ticket object (3)&gt;</p>",
        "<p>issue.number: Field required</p>",
        "<p>KeyError: login</p>",
        "<p>Stopped by {by}.</p>",
    ],
)
def test_proofreader_finds_what_is_no_sentence(faults, page):
    assert faults(page, in_chinese=False)


@pytest.mark.parametrize("page", ["<p>Stopped by Alice.</p>", "<b>Acknowledgement</b>", "<p>已 merged</p>"])
def test_proofreader_finds_our_english_only_on_a_chinese_page(faults, page):
    assert (bool(faults(page, in_chinese=True)), faults(page, in_chinese=False)) == (True, [])


def test_proofreader_passes_outside_words_keys_and_commands(faults):
    page = "<p>原因：Mind the footer</p><code>admission.ci.listed_unaddressed</code><code>uv sync</code>"
    assert faults(page, in_chinese=True) == []
