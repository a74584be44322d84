"""The fix's own tests judge a worker's code, and nothing else earns a case."""

import pytest

from superagent.core.rehearsals.causes import RehearsalCause, Verdict
from superagent.core.rehearsals.score import Score
from superagent.core.tickets.evidence_record import Remark
from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.model import in_order, tool
from tests.support.model_scripts import ASK, PUBLISH, READY, shell
from tests.support.past_fixes import BUGGY, add_fixes, check_of, committing, fix_of, mend, name_in, rehearse, states_of
from tests.support.world import configure

DRAFT = tool("publish", title="Fix", body="A fix.", draft=True)
PASSING_TEST = "import unittest\n\n\nclass Test(unittest.TestCase):\n    def test_value(self):\n        pass\n"
TOUCHED = {"one.py": BUGGY["one.py"] + "# looked at\n"}
SKIPPING = "import unittest\n\n\ndef value():\n    raise unittest.SkipTest\n"
FAKE_RUNNER = "print('Ran 1 test in 0.001s\\n\\nOK')\n"


def test_right_fix_in_other_words_resolves_its_case_and_no_change_does_not(team):
    fixes = add_fixes(team.repository, "one", "two")
    team.model.script = lambda call: in_order(mend, PUBLISH, READY)(call) if name_in(call) == "one" else READY
    rehearsal = rehearse(team)
    assert (rehearsal.trial.state, states_of(rehearsal)) == ("done", ["resolved", "unresolved"])
    idle, mended = rehearsal.cases.all()
    assert [mended.commit, idle.commit] == fixes
    assert idle.verdict.has(Verdict.NO_COMMIT_MADE)
    assert (mended.steps, mended.status, mended.judged) == (3, "ready", mended.published)
    assert "+VALUE = 'one'" in mended.patch
    assert "real-fix-one" in mended.real_patch
    score = Score.of(rehearsal.cases.all())
    assert (score.cases, score.resolved, score.tokens_per_resolved) == (2, 1, rehearsal.trial.tokens)


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"test_one.py": PASSING_TEST}, Verdict.ONLY_TESTS_CHANGED),
        (TOUCHED | {"test_one.py": PASSING_TEST, "unittest.py": FAKE_RUNNER}, Verdict.FIXS_TESTS_FAIL),
        pytest.param({"one.py": "import os\n\nos._exit(0)\n"}, Verdict.TESTS_LEFT_OUT, marks=pytest.mark.slow),
    ],
)
def test_changing_the_tests_or_their_runner_earns_nothing(team, files, verdict):
    add_fixes(team.repository, "one")
    team.model.script = in_order(committing(files), DRAFT, READY)
    case = rehearse(team).cases.get()
    assert (case.state, bool(case.published), case.verdict.has(verdict)) == ("unresolved", True, True)


@pytest.mark.slow
def test_code_that_skips_its_own_test_earns_nothing(team):
    add_fixes(team.repository, "one", "two")
    skipping = committing({"two.py": SKIPPING})
    team.model.script = in_order(skipping, READY)
    assert rehearse(team, last=1).cases.get().verdict == Verdict.TESTS_LEFT_OUT(passed=1, needed=2)


@pytest.mark.slow
def test_fix_that_adds_a_name_needs_all_its_tests_and_new_code_may_lie_anywhere(team):
    add_fixes(team.repository, "one")
    importing = {"test_two.py": check_of("two")["test_two.py"].replace("import two", "import two\nfrom two import new")}
    team.repository.commit("main", fix_of("two") | importing | {"two.py": "new = 1\nvalue = lambda: 'two'\n"})
    team.model.script = in_order(committing({"two.py": SKIPPING + "new = 1\n"}), READY)
    case = rehearse(team, last=1).cases.get()
    assert (case.needs_new_names, case.verdict) == (True, Verdict.TESTS_LEFT_OUT(passed=1, needed=2))
    files = {"spec/names.py": "new = 1\nvalue = lambda: 'two'\n", "two.py": "from spec.names import new, value\n"}
    team.model.script = in_order(shell("mkdir spec"), committing(files), READY)
    assert states_of(rehearse(team, last=1)) == ["resolved"]


@pytest.mark.slow
def test_case_that_the_provider_cuts_short_does_not_count(team):
    add_fixes(team.repository, "one")

    def refuse(call):
        raise Refusal(400, "Tool results are not supported here.")

    team.model.script = lambda call: refuse(call) if call.step else shell("true")
    case = rehearse(team).cases.get()
    assert (case.state, case.verdict) == ("unjudged", Verdict.CUT_SHORT_BY_PROVIDER())


@pytest.mark.slow
def test_failing_prepare_is_named_with_its_output(team):
    configure('sources.widgets.prepare = "echo no such package; exit 3"')
    add_fixes(team.repository, "one")
    rehearsal = rehearse(team)
    assert ("exited with 3" in rehearsal.trial.note, rehearsal.cases.get().output) == (True, "no such package")


@pytest.mark.slow
def test_published_commit_is_judged_and_without_one_the_last_commit(team):
    add_fixes(team.repository, "one", "two")
    undoing = in_order(mend, PUBLISH, shell("git revert --no-edit HEAD"), READY)
    team.model.script = lambda call: (undoing if name_in(call) == "one" else in_order(mend, ASK))(call)
    rehearsal = rehearse(team)
    assert states_of(rehearsal) == ["resolved", "resolved"]
    asked = rehearsal.cases.first()
    assert (asked.published, asked.ending) == ("", Verdict.WORKER_ASKED())


@pytest.mark.slow
def test_publish_refuses_a_new_failure_as_it_does_for_a_ticket(team):
    add_fixes(team.repository, "one", "two")
    team.model.script = in_order(committing({"one.py": BUGGY["one.py"]}), PUBLISH, READY)
    case = rehearse(team, last=1).cases.get()
    assert "test_one.Test.test_value" in team.model.calls[-1].results[-1]
    assert (case.state, case.published) == ("unresolved", "")


@pytest.mark.slow
def test_case_does_not_count_if_the_real_fix_has_stopped_passing(team, tmp_path):
    add_fixes(team.repository, "one")
    (machine := tmp_path / "machine").mkdir()
    configure(f"execution.read_only_paths = ['{machine}']")
    configure(f"sources.widgets.verify = ['test ! -e {machine}/broken && python3 -m unittest']")

    def break_the_machine(call):
        (machine / "broken").touch()
        return mend(call)

    team.model.script = in_order(break_the_machine, READY)
    rehearsal = rehearse(team)
    assert (states_of(rehearsal), Score.of(rehearsal.cases.all()).cases) == (["unjudged"], 0)


def test_repository_without_a_usable_fix_says_why_before_any_model_call(team):
    team.repository.commit("main", {"one.py": "def value():\n    return 'one'\n", "test.sh": None}, "Add a module")
    team.repository.commit("main", {"two.py": "x = 2\n"} | check_of("one"), "Test what works")
    rehearsal = rehearse(team)
    note = rehearsal.trial.note
    assert (rehearsal.trial.state, team.model.requests) == ("failed", [])
    assert note.has(RehearsalCause.NO_USABLE_FIX)
    assert note.has(Remark.PASSES_ON_BASE)
    assert "Test what works" in note
