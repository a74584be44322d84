"""A rehearsal keeps to its limit, takes nothing from people's requests, and goes on where it ended."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from threading import Event

import pytest
from django.utils import timezone

from executor.directories import rehearsals_directory
from executor.models import CaseStep
from superagent.core.declined import Declined
from superagent.core.ports.budget import BudgetCause
from superagent.core.ports.model_outage import OutageCause
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.causes import Activity, RehearsalCause, Verdict
from superagent.core.rehearsals.models import Rehearsal
from superagent.core.tickets.models import Day
from superagent.demo.standins.model import in_order
from superagent.ops.health.system_problems import problems
from superagent.work import pause
from superagent.work.claim import claim_next
from superagent.work.queues import Queue
from superagent.work.run import drain
from superagent.work.wake import wake
from tests.support.executor.agents import scripted_agent
from tests.support.model_scripts import READY, costing, shell
from tests.support.past_fixes import MENDING, add_fixes, mend, name_in, rehearse, start, states_of
from tests.support.waiting import until
from tests.support.world import configure, in_thread

A_DOLLAR_A_CALL = "models.default = { input_usd_per_mtok = 0, output_usd_per_mtok = 1000, max_output_tokens = 1000 }"


def dear(script):
    return lambda call: costing(script(call), output_tokens=1000)


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["builtin", "acp"])
def test_limit_holds_and_a_higher_one_goes_on_in_the_middle_of_the_case(team, executor):
    configure(A_DOLLAR_A_CALL + (f"\n{scripted_agent()}" if executor == "acp" else ""))
    add_fixes(team.repository, "one", "two")
    team.model.script = dear(in_order(mend, READY, READY))
    first = rehearse(team, max_usd=3.5)
    assert (first.trial.state, first.trial.usd, len(team.model.calls)) == ("at_limit", 3, 3)
    assert first.trial.note.has(BudgetCause.BUDGET_USD)
    assert states_of(first) == ["resolved", "working"]
    assert (rehearse(team, max_usd=None), len(team.model.calls)) == (first, 3)
    second = rehearse(team, max_usd=4)
    assert (second, second.trial.state, states_of(second)) == (first, "done", ["resolved", "resolved"])
    assert [(name_in(call), call.step) for call in team.model.calls] == [("one", 0), ("one", 1), ("two", 0), ("two", 1)]
    assert (Day.objects.get().inferred_micro_usd, list(rehearsals_directory().iterdir())) == (4_000_000, [])


def test_rehearsal_holds_no_slot_and_only_one_runs_at_a_time(team):
    configure("execution.max_workers = 1")
    started = start()
    assert claim_next(Queue.TURNS).work.slot is None
    team.play()
    team.accept()
    assert claim_next(Queue.TURNS).work.slot == 0
    assert start(max_usd=20) == started
    with pytest.raises(Declined, match="is still running"):
        start(last=3)


def test_rehearsal_is_refused_without_a_sandbox(team):
    configure('execution.sandbox = "none"')
    with pytest.raises(Declined, match="could read the real fixes"):
        start()


def test_executor_ends_a_paths_rehearsal_whose_command_has_gone(team, tmp_path):
    started = runs.start_on_path(tmp_path, {}, last=1, max_usd=1, by="rehearse")
    team.work("turns")
    assert (Rehearsal.objects.get(pk=started.pk).trial.state, team.model.requests) == ("stopped", [])


def test_equal_rehearsal_goes_on_unless_a_new_one_is_asked_for(team, tmp_path):
    start_here = partial(runs.start_on_path, tmp_path, {}, last=1, by="rehearse")
    first = start_here(max_usd=1)
    assert (again := start_here(max_usd=None), again.trial.most_usd) == (first, 1)
    assert start_here(max_usd=None, afresh=True).trial.most_usd == 10
    assert Rehearsal.objects.get(pk=first.pk).trial.state == "stopped"


@pytest.mark.slow
def test_case_has_a_tickets_caps_the_teams_prompts_and_the_model_for_rehearsals(team):
    configure('execution.ticket_steps = 2\nmodels.rehearsal.name = "another"\nprompts.delivery = "Be brief."')
    add_fixes(team.repository, "one")
    team.model.script = lambda call: shell("true")
    rehearsal = rehearse(team)
    assert (rehearsal.model, rehearsal.prompt_version) == ("openai-compatible:another", 1)
    assert rehearsal.cases.get().ending == Verdict.WORKER_AT_CAP(setting="ticket_steps")
    assert [(call.model, "Be brief." in call.text) for call in team.model.calls] == [("another", True)] * 2


@pytest.mark.slow
def test_change_of_the_model_ends_the_run_and_the_next_is_another(team):
    add_fixes(team.repository, "one")

    def change_the_model(call):
        in_thread(configure, 'models.default.name = "another"')
        return mend(call)

    team.model.script = in_order(change_the_model)
    first = rehearse(team)
    assert (first.trial.note, len(team.model.calls)) == (RehearsalCause.WORKER_CHANGED(), 1)
    assert start() != first


@pytest.mark.slow
def test_wrong_key_ends_the_run_without_a_verdict_or_a_problem_and_it_goes_on_later(team):
    add_fixes(team.repository, "one")
    team.model.trouble, known = "wrong_key", problems()
    failed = rehearse(team)
    assert (failed.trial.state, states_of(failed), problems()) == ("failed", ["working"], known)
    assert (failed.trial.note.has(OutageCause.WRONG_KEY), "goes on by itself" in failed.trial.note) == (True, False)
    team.model.trouble = ""
    assert (rehearse(team), states_of(failed)) == (failed, ["resolved"])


@pytest.mark.slow
def test_pause_rests_the_worker_and_it_goes_on_after_resume(team):
    add_fixes(team.repository, "one")
    paused = Event()

    def pausing(call):
        if not paused.is_set():
            in_thread(lambda: pause.pause(by="alice"))
            paused.set()
        return MENDING(call)

    team.model.script, rehearsal = pausing, start()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(in_thread, drain, Queue.TURNS)
        try:
            until(lambda: Rehearsal.objects.get().activity.has(Activity.REHEARSAL_PAUSED))
            assert len(team.model.calls) == 1
        finally:
            pause.resume()
        running.result()
    assert (states_of(rehearsal), len(team.model.calls)) == (["resolved"], 3)


@pytest.mark.slow
def test_old_rehearsal_keeps_its_verdicts_and_loses_its_transcripts_and_directory(team):
    configure(A_DOLLAR_A_CALL)
    add_fixes(team.repository, "one", "two")
    team.model.script = dear(in_order(mend, READY))
    rehearsal = rehearse(team, max_usd=3)

    def tidy():
        wake("prune", "all")
        wake("clean", "volume")
        team.work("short")
        return CaseStep.objects.exists(), bool(list(rehearsals_directory().iterdir()))

    assert tidy() == (True, True)
    Rehearsal.objects.update(changed_at=timezone.now() - timedelta(days=91))
    assert tidy() == (False, False)
    case = rehearsal.cases.get()
    assert (case.state, case.usd, case.patch, case.real_patch) == ("resolved", 2, "", "")
