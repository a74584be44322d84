from superagent.ops import health
from tests.panel.factories import DecisionFactory, install


def evals_fail():
    return any("no usable answer" in each.what for each in health.problems())


def test_failing_evals_show_until_a_live_one_succeeds_or_they_are_far_back(db, redis_server, monkeypatch):
    install()
    DecisionFactory.create_batch(3, kind="unavailable", reasons=["eval_failed"])
    DecisionFactory(reasons=["backtest", "no_rule_matched"], answer={"rules": []})
    DecisionFactory()
    assert evals_fail()
    with monkeypatch.context() as patch:
        patch.setattr(health, "DECISIONS_LOOKED_AT", 4)
        assert not evals_fail()
    DecisionFactory(reasons=["no_rule_matched"], answer={"rules": []})
    assert not evals_fail()
