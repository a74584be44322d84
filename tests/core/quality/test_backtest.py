from datetime import UTC, datetime, timedelta

import pytest

from superagent.cli.commands import backtest as command
from superagent.core.declined import Declined
from superagent.core.evals.models import Decision
from superagent.core.quality import review_queue, reviews
from superagent.core.quality.figures import TrackRecord
from superagent.core.quality.models import Trial
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Day, Ticket
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.model_scripts import assessed
from tests.support.repository_history import DEBATE, REPORTED, backtest, listen, outcomes
from tests.support.world import configure

REWORDED = """policy.rules = [
    { id = "copy", name = "Copy", instruction = "Wording that is stated in full." },
    { id = "visual", name = "Visual", instruction = "A small change of looks." },
]"""


@pytest.fixture(autouse=True)
def _past(world):
    world.github.webhook_url = None
    listen(world)


def open_issues(world, *bodies, by=None):
    return [world.repository.open_issue(by or world.alice, "The greeting", body) for body in bodies]


def test_each_thread_gets_a_line_and_nothing_is_written_or_started(world, capsys):
    configure('policy.mode = "auto"')
    open_issues(world, typo_repository.REPORT, DEBATE, "@acme-agent please fix this")
    open_issues(world, typo_repository.REPORT, by=world.mallory)
    command.run("widgets", 30, 2)
    assert capsys.readouterr().out.splitlines() == [
        "[1/4] acme/widgets#4  refused by the gate (unlisted_unaddressed)  The greeting",
        "[2/4] acme/widgets#3  an explicit request (listed_addressed)  The greeting",
        "[3/4] acme/widgets#2  would ignore (direction_unsettled, no_intent_evidence)  The greeting",
        "[4/4] acme/widgets#1  would accept (copy)  The greeting",
    ]
    assert {request.method for request in world.github.requests} == {"GET"}
    assert (len(world.model.calls), Trigger.objects.count(), Ticket.objects.count()) == (2, 0, 0)
    assert {each.decision.would_accept for each in review_queue.waiting()} == {True, False}


def test_message_is_judged_without_what_came_later(world):
    (issue,) = open_issues(world, DEBATE)
    issue.comment(world.alice, typo_repository.REPORT)
    issue.comment(world.alice, "Never mind.")
    assert outcomes(backtest()) == {"acme/widgets#1": "would_accept"}
    first, second = (call.text for call in world.calls("assess"))
    assert (REPORTED in first, DEBATE in second, "Never mind" in second) == (False, True, False)


def test_older_messages_are_context_and_are_not_judged(world):
    long_ago = datetime.now(UTC) - timedelta(days=40)
    quiet, revived = open_issues(world, typo_repository.REPORT, DEBATE)
    quiet.created_at = revived.created_at = long_ago.strftime("%Y-%m-%dT%H:%M:%SZ")
    revived.comment(world.alice, "An old remark.", at=long_ago)
    revived.comment(world.alice, "Any news?")
    assert outcomes(backtest()) == {"acme/widgets#2": "ignore"}
    (call,) = world.calls("assess")
    assert "An old remark." in call.text


def test_limit_holds_and_a_second_run_asks_nothing_twice(world):
    open_issues(world, *(f"{DEBATE} {number}" for number in range(8)))
    whole = backtest(max_usd=0.014)
    assert (whole.state, 0 < whole.findings.count() < 8) == ("at_limit", True)
    assert Day.objects.get().inferred_micro_usd == whole.micro_usd <= 14_000
    assert (backtest().findings.count(), len(world.model.calls), Decision.objects.count()) == (8, 8, 8)


def test_changed_rule_is_asked_about_anew(world):
    open_issues(world, typo_repository.REPORT)
    backtest()
    configure('prompts.overrides.assessment = "Judge with care."')
    backtest()
    assert len(world.model.calls) == 2


def test_invalid_answer_is_no_accept(world):
    open_issues(world, *[typo_repository.REPORT] * 4)
    world.play(assess=tool("assess", rules=[]))
    trial = backtest()
    assert (trial.state, set(outcomes(trial).values()), Decision.objects.count()) == ("done", {"no_answer"}, 0)


@pytest.mark.parametrize("service", ["model", "github"])
def test_outage_ends_it_with_the_cause(world, service, monkeypatch):
    monkeypatch.setattr("superagent.core.ports.model_outage.MOST_WATCHED_WAITS", 1)
    open_issues(world, *[typo_repository.REPORT] * 5)
    getattr(world, service).fail("POST" if service == "model" else "GET", ".", status=503, times=99)
    with pytest.raises(Exception, match=r"503.*Run it again"):
        command.run("widgets", 30, 2)


def test_default_settings_are_done_without_and_named(world, capsys, admin_client):
    configure('sources.widgets.receive_all = []\npolicy.mode = "off"')
    open_issues(world, typo_repository.REPORT)
    open_issues(world, typo_repository.REPORT, by=world.mallory)
    command.run("widgets", 30, 2)
    trial, told = Trial.objects.get(), capsys.readouterr().err
    assert outcomes(trial) == {"acme/widgets#1": "would_accept", "acme/widgets#2": "refused"}
    page = admin_client.get(f"/decisions/trials/{trial.id}/").text
    for setting in ["sources.widgets.receive_all", "policy.mode", "policy.sources.widgets.admission"]:
        assert (f"({setting})" in told, f"<code>{setting}</code>" in page) == (True, True)


def test_message_counts_once_however_often_it_is_backtested(world):
    def counted():
        whole = TrackRecord().figures()[-1]
        return whole.estimate.accepts, whole.estimate.reviewed, round(whole.estimate.precision.low, 2)

    first, *_ = open_issues(world, *[typo_repository.REPORT] * 6)
    backtest()
    for case in review_queue.waiting():
        reviews.review(case.decision, "right", by="bo")
    assert counted() == (6, 6, 0.61)
    first.title = "Retitled"
    configure(REWORDED)
    backtest()
    assert (len(world.model.calls), review_queue.waiting().count(), counted()) == (12, 0, (6, 6, 0.61))
    for decision in Decision.objects.all():
        reviews.review(decision, "right", by="carmen")
    assert (counted(), reviews.rerunnable().count()) == ((6, 6, 0.61), 6)
    assert [each.estimate.reviewed for each in TrackRecord().figures()[-1].versions] == [6, 6]


def test_old_verdicts_do_not_vouch_for_what_a_looser_rule_adds(world):
    def precision():
        found = TrackRecord().figures()[-1].estimate.precision
        return round(found.value, 2), round(found.low, 2)

    open_issues(world, *[typo_repository.REPORT] * 2, *[DEBATE] * 6)
    backtest()
    for case in review_queue.waiting().filter(positive=True):
        reviews.review(case.decision, "right", by="bo")
    assert precision() == (1, 0.34)
    configure(REWORDED)
    world.play(assess=assessed(intent_evidence=["The greeting"]))
    backtest()
    assert precision() == (1, 0.09)
    reviews.review(review_queue.waiting().first().decision, "wrong", by="bo")
    assert precision()[0] == 0.25


def test_thread_counts_once_when_a_later_backtest_takes_it_at_an_earlier_message(world):
    (issue,) = open_issues(world, DEBATE)
    issue.comment(world.alice, typo_repository.REPORT)
    backtest()
    configure(REWORDED)
    world.play(assess=assessed(intent_evidence=[DEBATE]))
    backtest()
    counted = TrackRecord().figures()[-1].estimate
    assert (counted.accepts, counted.ignores, review_queue.waiting().count()) == (1, 0, 1)


@pytest.mark.parametrize("limit", [float("nan"), -1])
def test_bad_limit_is_refused(limit):
    with pytest.raises(Declined, match="spend limit"):
        backtest(max_usd=limit)
