import random
import re

import pytest
from django.utils.html import strip_tags

from superagent.core import operator_actions
from superagent.core.evals import review_sample
from superagent.core.evals.models import Evidence
from superagent.core.ports.snapshot import Case, Snapshot
from superagent.core.quality import review_queue, reviews, trials
from superagent.core.quality.figures import TrackRecord
from superagent.core.quality.models import Review, Trial
from tests.support import typo_repository
from tests.support.model_scripts import assessed
from tests.support.panel.factories import DecisionFactory, ThreadFactory, install
from tests.support.panel.forms import Form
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
    assert not review_queue.waiting()


def test_bad_review_names_the_cause(world, post):
    listen(world)
    path = f"decisions/{observe(world, DEBATE).id}/review/"
    assert "verdict" in post(path, {"verdict": "maybe"}).json()
    assert "It had: copy, visual" in post(path, {"verdict": "wrong", "rule": "other"}).json()["detail"]
    assert not Review.objects.exists()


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


def test_rerun_goes_on_from_its_limit_and_says_what_changed(world, admin_client):
    listen(world)
    for number in range(4):
        reviews.review(observe(world, f"{DEBATE} {number}"), "wrong", by="test")
    world.play(assess=assessed(intent_evidence=[DEBATE]))
    cut_short = finish(trials.start(None, max_usd=0.013, by="test"))
    assert (cut_short.state, 0 < cut_short.findings.count() < 4) == ("at_limit", True)
    page = Form(admin_client.get(f"/decisions/trials/{cut_short.id}/"), "max_usd").send({"max_usd": "1"}).url
    whole = finish(Trial.objects.latest("id"))
    assert (whole.state, list(outcomes(whole).values()), len(world.calls("assess"))) == ("done", ["better"] * 4, 4 + 4)
    change = r"Then Would ignore [^<]*? not settled\..*? Now Would accept [^<]*?Copy"
    assert len(re.findall(change, " ".join(strip_tags(admin_client.get(page).text.replace("<", " <")).split()))) == 4
    finish(trials.start(None, max_usd=1, by="test"))
    assert len(world.calls("assess")) == 12, "after a finished rerun, another measures anew"


def test_message_that_is_evaluated_again_keeps_its_verdict_and_counts_once(world):
    listen(world)
    first = observe(world, typo_repository.REPORT)
    reviews.review(first, "right", by="test")
    unmatched = [{"id": each, "matched": False} for each in ["copy", "visual"]]
    world.play(assess=assessed(rules=unmatched))
    operator_actions.evaluate(first.triggers.get().id)
    world.work("evals")
    counted = TrackRecord().figures()[-1].estimate
    assert (counted.accepts, counted.ignores, counted.reviewed, counted.missed.value) == (0, 1, 1, 1)
    assert [each.estimate.missed.value for each in TrackRecord().figures()] == [1, 0, 1], "copy, visual and both"
    assert not review_queue.waiting()


def test_sample_of_ignores_thins_out_and_still_stands_for_all(db):
    install()
    random.seed(0)
    case, thread = Case(snapshot=Snapshot(thread="t", title="t", repository="r", requests=())), ThreadFactory()
    for number in range(200):
        review_sample.keep(DecisionFactory(thread=thread), case, "observe", message=str(number))
    weights = list(Evidence.objects.order_by("pk").values_list("weight", flat=True))
    assert weights[:20] == [1] * 20
    assert (40 < review_queue.waiting().count() < 80, 140 < sum(weights) < 260) == (True, True)
