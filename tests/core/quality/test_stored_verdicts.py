"""The verdicts that version 1 stored get a history, and their messages count once."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality import review_queue, reviews
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.figures import TrackRecord
from superagent.core.quality.models import Review, Trial
from tests.support import typo_repository
from tests.support.repository_history import backtest, listen
from tests.support.world import configure

pytestmark = pytest.mark.slow


def test_twice_backtested_issues_count_once_and_go_on_doing_so(world):
    def counted():
        estimate = TrackRecord().figures()[-1].estimate
        return estimate.accepts, estimate.reviewed, estimate.precision.value, review_queue.waiting().count()

    def backtest_anew(number):
        configure(f'prompts.overrides.assessment = "Judge with care, {number}."')
        backtest()

    listen(world)
    for webhook_url in [world.github.webhook_url, None, None]:  # the first is heard as well
        world.github.webhook_url = webhook_url
        world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
        world.work("evals")
    for number in range(2):
        backtest_anew(number)
    for decision in Decision.objects.filter(evidence__mode="backtest").order_by("id"):
        is_corrected = decision.thread.name.endswith("#2") and decision.evidence.counts == "everywhere"
        reviews.review(decision, "wrong" if is_corrected else "right", by="bo")
    verdicts, today = (
        list(Review.objects.order_by("pk").values()),
        MigrationExecutor(connection).loader.graph.leaf_nodes(),
    )
    old = MigrationExecutor(connection).migrate([("quality", "0001_initial"), ("evals", "0002_causes")]).apps
    try:
        old.get_model("quality.Trial").objects.update(note="Bo stopped it.")
        old.get_model("quality.Finding").objects.update(explanation="Why.")
    finally:
        MigrationExecutor(connection).migrate(today)

    assert (list(Review.objects.order_by("pk").values()), counted()) == (verdicts, (3, 3, 2 / 3, 0))
    corrected = Decision.objects.filter(thread__name__endswith="#2").first()
    assert [each.verdict for each in reviews.history(corrected)] == ["right", "wrong"]
    assert Trial.objects.first().note.parameters_of(TrialCause.TRIAL_STOPPED_BY)["by"] == "Bo"
    backtest_anew(2)
    assert (counted(), Evidence.objects.values("message").distinct().count()) == ((3, 3, 2 / 3, 0), 3)
