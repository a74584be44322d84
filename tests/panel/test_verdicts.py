"""Several people review at once, no verdict is lost, and the figures can be had for one Source."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from superagent.core.quality import reviews
from superagent.core.quality.models import Reservation, Review
from tests.support.panel import assessments
from tests.support.panel import factories as make
from tests.support.panel.assessments import assessment
from tests.support.panel.forms import Form
from tests.support.world import configure

QUEUE = "/decisions/review/"


@pytest.fixture(autouse=True)
def _installed(db, redis_server):
    make.install()
    configure('sources.docs = { kind = "github", account = "main", repository = "acme/docs" }')


def person(name):
    client = Client()
    client.force_login(User.objects.create(username=name, password="unhashed", is_staff=True, is_superuser=True))
    return client


def title_of(page):
    return next(iter(re.findall(r'id="case-title">(.*?)<', page.text)), None)


def test_each_reviewer_gets_and_keeps_a_case_of_their_own():
    ada, bo, carmen = map(person, ["ada", "bo", "carmen"])
    for title in ["One", "Two"]:
        assessment(title)
    hers, his = (title_of(each.get(QUEUE)) for each in (ada, bo))
    assert ({hers, his}, title_of(bo.get(QUEUE)), title_of(ada.get(QUEUE))) == ({"One", "Two"}, his, hers)
    assert "Someone else is reviewing what is left." in carmen.get(QUEUE).text
    Reservation.objects.filter(by="bo").update(at=timezone.now() - timedelta(minutes=11))
    assert title_of(carmen.get(QUEUE)) == his


def test_verdict_that_came_meanwhile_is_not_overwritten_unseen(get):
    ada, bo, case = person("ada"), person("bo"), f"{QUEUE}{assessment(rule='copy').id}/"
    hers, his = (Form(each.get(case), "verdict") for each in (ada, bo))
    hers.send({"verdict": "right"})
    refusal = his.send({"verdict": "wrong"}, follow=True)
    assert ("ada gave another verdict meanwhile" in refusal.text, Review.objects.get().by) == (True, "ada")
    assert "replaces that of ada" in Form(refusal, "verdict").send({"verdict": "wrong"}, follow=True).text
    (decision,) = get("decisions/").json()["results"]
    assert [(each["by"], each["verdict"]) for each in decision["review_history"]] == [("ada", "right"), ("bo", "wrong")]
    assert re.search(r"Right</span><b>ada.*replaced.*Wrong</span><b>bo", ada.get(case).text, re.DOTALL)


def test_undo_restores_the_earlier_verdict_once_and_is_only_for_ones_own(get):
    ada, bo, decision = person("ada"), person("bo"), assessment(rule="copy")
    case = f"{QUEUE}{decision.id}/"
    for verdict in ["right", "wrong", "wrong"]:
        page = ada.post(f"{case}verdict/", {"verdict": verdict}, follow=True)
    assert "no verdict on this Decision" in bo.post(f"{case}undo/", follow=True).text
    undo = Form(page, "entry")
    for _ in range(2):
        undo.send()
    assert (Review.objects.get().verdict, get("quality/").json()["results"][0]["precision"]) == ("right", 1)
    assert (decision.review_history.count(), "taken back" in ada.get(case).text) == (2, True)
    assert title_of(Form(ada.get(QUEUE), "entry").send(follow=True))
    assert (Review.objects.exists(), get("quality/").json()["results"][0]["reviewed"]) == (False, 0)


def test_figures_and_cases_can_be_had_for_one_source(get):
    ada = person("ada")
    for source, verdict in [("widgets", "right"), ("docs", "wrong")]:
        reviews.review(assessment(thread=make.ThreadFactory(source_id=source), rule="copy"), verdict, by="bo")
        assessment(f"Of {source}", thread=make.ThreadFactory(source_id=source))
        assessments.ended(thread__source_id=source)
    for query, source, precision in [("", None, 0.5), ("?source=widgets", "widgets", 1), ("?source=docs", "docs", 0)]:
        row, whole = get(f"quality/{query}").json()["results"][-1], get(f"ledger/{query}").json()["results"][0]
        assert (row["source"], row["precision"], whole["tickets"]) == (source, precision, 1 if source else 2)
    page = ada.get(f"{QUEUE}?source=docs")
    assert (title_of(page), "Figures of docs" in page.text, "100%</b>" in page.text) == ("Of docs", True, False)
    assert title_of(Form(page, "verdict").send({"verdict": "right"}, follow=True)) is None
    policy = ada.get("/admin/policy/").text
    for source, precision in [("widgets", "100%"), ("docs", "0%")]:
        assert (
            re.search(rf'id="figures-{source}-observe".*?<b>(.*?)</b>.*?<b>(.*?)</b>', policy, re.DOTALL)[2]
            == precision
        )


@pytest.mark.parametrize(
    ("path", "name"),
    [("quality/?source=wigdets", "source"), ("ledger/?rule=copy", "rule"), ("tickets/?source=widgets", "source")],
)
def test_filter_that_a_list_does_not_have_is_refused(get, path, name):
    answer = get(path)
    assert (answer.status_code, list(answer.json())) == (400, [name])
