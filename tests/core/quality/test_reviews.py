import random

import pytest

from superagent.core.evals import review_sample
from superagent.core.evals.models import Evidence
from superagent.core.ports.snapshot import Case, Snapshot
from superagent.core.quality import reviews, trials
from superagent.core.quality.models import Review
from superagent.core.tickets.models import Ticket
from tests.support import typo_repository
from tests.support.model_scripts import FIX, assessed
from tests.support.panel.factories import DecisionFactory, ThreadFactory, install
from tests.support.repository_history import DEBATE, finish, listen, outcomes


def observe(world, body):
    world.issue = world.repository.open_issue(world.alice, typo_repository.TITLE, body)
    world.work("evals")
    return world.decision


@pytest.mark.slow
def test_figures_follow_the_reviews(world, get, post):
    listen(world)
    verdicts = [(typo_repository.REPORT, "right")] * 3 + [(typo_repository.REPORT, "wrong"), (DEBATE, "right")]
    for body, verdict in verdicts:
        assert post(f"decisions/{observe(world, body).id}/review/", {"verdict": verdict}).json()["review"] == verdict
    post(f"decisions/{observe(world, DEBATE).id}/review/", {"verdict": "wrong", "rule": "visual"})
    copy, visual, both = get("quality/").json()["results"]
    shown = [
        (row["mode"], row["rule"], row["reviewed"], row["precision"], row["missed"]) for row in (copy, visual, both)
    ]
    assert shown == [
        ("observe", "copy", 6, 0.75, 0),
        ("observe", "visual", 2, None, 1),
        ("observe", None, 6, 0.75, 0.25),
    ]
    assert both["precision_interval"] == pytest.approx([0.3006, 0.9544], abs=0.0001)
    assert [(each["policy_version"], each["missed"]) for each in both["versions"]] == [(1, 0.25)]
    assert not reviews.waiting()


def test_bad_review_names_the_cause(world, post):
    listen(world)
    path = f"decisions/{observe(world, DEBATE).id}/review/"
    assert "verdict" in post(path, {"verdict": "maybe"}).json()
    assert "It had: copy, visual" in post(path, {"verdict": "wrong", "rule": "other"}).json()["detail"]
    assert not Review.objects.exists()


@pytest.mark.slow
def test_start_now_is_one_explicit_request_of_the_operator(world, post):
    listen(world)
    path = f"decisions/{observe(world, typo_repository.REPORT).id}/start/"
    world.play(*FIX)
    assert post(path).json()["id"] == post(path).json()["id"]
    world.work()
    ticket = Ticket.objects.get()
    assert (ticket.mandate.strength, ticket.thread.source_id, ticket.stage) == ("explicit", "operator", "person/review")
    assert [each.thread for each in ticket.mandate.snapshot.related] == ["acme/widgets#1"]
    assert Review.objects.get().verdict == "right"
    assert post(f"decisions/{world.decision.id}/start/").status_code == 409


def test_rerun_shows_what_got_better_and_worse(world):
    listen(world)
    for body, verdict in [
        (typo_repository.REPORT, "right"),
        (typo_repository.REPORT, "wrong"),
        (DEBATE, "right"),
        (DEBATE, "wrong"),
    ]:
        reviews.review(observe(world, body), verdict, by="test")
    observe(world, "Nobody has reviewed this one.")
    world.play(assess=assessed(open_design_decision=True))
    found = outcomes(finish(trials.start(None, max_usd=1, by="test")))
    assert [found[name] for name in sorted(found)] == ["worse", "better", "still_right", "still_wrong"]
    assert Evidence.objects.count() == 5


def test_sample_of_ignores_thins_out_and_still_stands_for_all(db):
    install()
    random.seed(0)
    case, thread = Case(snapshot=Snapshot(thread="t", title="t", repository="r", requests=())), ThreadFactory()
    for _ in range(200):
        review_sample.keep(DecisionFactory(thread=thread), case, "observe")
    weights = list(Evidence.objects.order_by("pk").values_list("weight", flat=True))
    assert weights[:20] == [1] * 20
    assert (40 < reviews.waiting().count() < 80, 140 < sum(weights) < 260) == (True, True)
