from superagent.core.ports.source_kind import Trouble, source_kind
from superagent.ops.health import metrics, needs_a_person, system_problems
from superagent.work.models import Work
from tests.support.panel.factories import DecisionFactory, install


def evals_fail():
    return any("no usable answer" in each.what for each in system_problems.problems())


def test_failing_evals_show_until_a_live_one_succeeds_or_they_are_far_back(db, redis_server, monkeypatch):
    install()
    DecisionFactory.create_batch(3, kind="unavailable", reasons=["eval_failed"])
    DecisionFactory(reasons=["backtest", "no_rule_matched"], answer={"rules": []})
    DecisionFactory()
    assert evals_fail()
    with monkeypatch.context() as patch:
        patch.setattr(system_problems, "DECISIONS_LOOKED_AT", 4)
        assert not evals_fail()
    DecisionFactory(reasons=["no_rule_matched"], answer={"rules": []})
    assert not evals_fail()


def test_set_up_that_keeps_failing_is_a_problem_and_no_tickets(db, redis_server):
    install()
    Work.objects.create(kind="setup", key="widgets", queue="turns", slot=0, failures=3, error="OSError: no space")
    [problem] = [each for each in system_problems.problems() if "no space" in each.remedy]
    assert problem.what == "A repository cannot be set up to try its tests (1 waiting)."
    assert (needs_a_person.needs(), b"superagent_slots_used 1" in metrics.exposition()) == ([], True)


def test_trouble_in_plain_words_stays_one_problem_while_its_count_changes(db, redis_server, monkeypatch):
    def key_of(what):
        monkeypatch.setattr(source_kind("operator"), "troubles", lambda: [Trouble(what, "Wait.")])
        [key] = [each.key for each in system_problems.problems() if each.what == what]
        return key

    assert key_of("3 messages are stuck.") == key_of("14 messages are stuck.") != key_of("3 chats are gone.")
