"""Where a turn starts from, and how it goes on after trouble."""

import shutil

import pytest

from superagent.core.tickets.models import Assignment
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.model_scripts import ASK, COMMIT, FIX, KILL_THE_SANDBOX, PUBLISH, READY, shell
from tests.support.world import configure


def move_to(world, files, **options):
    world.repository = world.github.create_repository("acme/gadgets", files, **options)
    configure('sources.widgets.repository = "acme/gadgets"')


def test_base_is_the_default_branch_whatever_its_name(world):
    move_to(world, typo_repository.FILES, default_branch="release/f(x)+1")
    world.run(*FIX)
    assert world.repository.pulls[0].base == "release/f(x)+1"


@pytest.mark.slow
def test_empty_repository_blocks_with_the_remedy_and_goes_on_after_a_reply(world):
    move_to(world, {})
    assert world.run(*FIX).stage == "person/blocked"
    assert "no commit on `main`" in world.said[0]
    world.repository.commit("main", typo_repository.FILES)
    world.issue.comment(world.alice, "Pushed one.")
    world.work()
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_tickets_share_no_file(world):
    world.run(shell("touch ~/mine /tmp/mine mine"), ASK)
    world.run(shell("find ~ /tmp /exchange -name mine -o -type f -links +1"), ASK)
    assert world.results == ["Exit code 0.\n"]


@pytest.mark.slow
def test_turn_waits_out_a_git_outage(world):
    world.github.fail("GET", "/info/refs", 503, times=None)
    assert world.run(*FIX).stage == "working/queued"
    assert not world.said
    world.github.clear_faults()
    world.later()
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_interrupted_command_is_not_run_again_and_the_worker_is_told(world):
    world.run(KILL_THE_SANDBOX, shell("cat ~/runs"), *FIX)
    world.later()
    assert world.results[1] == "Exit code 0.\nonce\n"
    assert "interrupted" in world.worker_calls[1].text
    assert (world.ticket.stage, Assignment.objects.count()) == ("person/review", 2)


def test_three_crashes_in_a_row_fail_the_ticket(world):
    world.run(*[KILL_THE_SANDBOX] * 5)
    for _ in range(4):
        world.later()
    assert (world.ticket.stage, len(world.worker_calls), len(world.said)) == ("person/failed", 3, 1)
    assert not Work.objects.exists()


@pytest.mark.slow
def test_lost_directory_is_made_again_from_the_pushed_branch(world, settings):
    world.run(COMMIT, PUBLISH, ASK, shell("cat greet.sh"), READY)
    shutil.rmtree(settings.WORK_DIRECTORY)
    world.issue.comment(world.alice, "The usual one.")
    world.work()
    assert "Welcome to" in world.results[-1]
    assert "Your directory was lost" in world.worker_calls[-1].text


@pytest.mark.slow
def test_without_a_sandbox_no_work_starts_and_the_requester_is_told_once(
    world, monkeypatch, path_with_broken_bubblewrap
):
    monkeypatch.setenv("PATH", path_with_broken_bubblewrap)
    ticket = world.run(*FIX)
    world.later()
    assert (ticket.stage, world.worker_calls, len(world.said)) == ("person/delivery", [], 1)
    assert "uid map" in ticket.start_error

    configure('execution.sandbox = "none"')
    world.later()
    assert world.ticket.stage == "person/review"


@pytest.mark.parametrize("status", [403, 404])
def test_repository_that_the_token_may_not_read_blocks_with_the_remedy(world, status):
    world.github.fail("GET", "/info/refs", status, times=None)
    assert world.run(*FIX).stage == "person/blocked"
    assert "Give my token access" in world.said[0]
