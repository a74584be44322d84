"""Layers: built once, rebuilt when they must be, shared without being changed, and removed when unused."""

import json
import os
import shutil
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from executor.directories import TicketDirectory
from executor.environment import setup_status
from executor.environment.layers import expiry, layer_store, ticket_views
from executor.environment.layers.layer_store import LayerStore
from executor.models import Setup
from superagent.core.tickets.models import Ticket
from superagent.work.models import Work
from superagent.work.queues import Queue
from superagent.work.run import drain
from superagent.work.wake import wake
from tests.support.executor.workers import BuiltinWorker
from tests.support.model_scripts import ANSWER, ASK, shell
from tests.support.waiting import until
from tests.support.world import configure, in_thread

pytestmark = pytest.mark.slow


@pytest.fixture(params=["overlay", "copy"])
def view(request, world, tmp_path, monkeypatch):
    """With `copy`, bubblewrap refuses overlays as the versions before 0.11 do."""
    if request.param == "copy":
        (old := tmp_path / "old" / "bwrap").parent.mkdir()
        refuse = 'for word; do [ "$word" = --overlay ] && { echo Unknown option >&2; exit 1; }; done'
        old.write_text(f'#!/bin/sh\n{refuse}\nexec {shutil.which("bwrap")} "$@"')
        old.chmod(0o755)
        monkeypatch.setenv("PATH", f"{old.parent}:{os.environ['PATH']}")
    elif not ticket_views.has_overlays():
        pytest.skip("this machine's bubblewrap or file system has no overlays")
    return request.param


@pytest.fixture
def run(world):
    return BuiltinWorker(world).run


@pytest.fixture
def builds(world, site):
    """A server that `prepare` calls once each time that it runs. ~/commits lists what the layer was built on."""
    counter = site("127.0.0.1")
    prepare(f"curl -sS http://{counter.address}/; git log -1 --format=%h >> ~/commits")
    return counter


def prepare(command):
    configure(f"sources.widgets.prepare = '''{command}'''")


def on_disk(settings):
    return sorted(each for each in settings.WORK_DIRECTORY.glob("layers/*/*") if each.is_dir())


def contents(directory):
    return {each: (each.lstat().st_mode, each.is_file() and each.read_bytes()) for each in directory.rglob("*")}


def waiting_to_build():
    stacks = [[frame.f_code for frame, _ in traceback.walk_stack(top)] for top in sys._current_frames().values()]
    return sum(LayerStore.building.__wrapped__.__code__ in stack for stack in stacks)


def clean(world):
    wake("clean", "volume")
    world.work()


def test_tickets_that_ask_at_once_share_one_build(world, builds, view, settings):
    world.play(ASK)
    for _ in range(3):
        world.accept()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(in_thread, [drain] * 3, [Queue.TURNS] * 3))
    assert list(Ticket.objects.values_list("stage", flat=True)) == ["person/answer"] * 3
    assert (builds.connections, len(on_disk(settings))) == (1, 1)
    setup = Setup.objects.get()
    assert (setup.state, setup.environment.commit) == ("ready", world.repository.head("main"))
    assert setup.size_bytes > 0
    assert setup.log.startswith("$ curl")


def test_tickets_that_wait_for_a_prepare_that_fails_do_not_run_it_again(world, site, tmp_path_factory):
    counter, flag = site("127.0.0.1"), tmp_path_factory.mktemp("flags") / "go"
    prepare(f"curl -sS http://{counter.address}/; until [ -e {flag} ]; do sleep 0.05; done; exit 3")
    configure(f"sources.widgets.path = ['{flag.parent}']")
    world.play(ASK)
    tickets = [world.accept() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        turns = pool.map(in_thread, [drain] * 3, [Queue.TURNS] * 3)
        until(lambda: counter.connections and waiting_to_build() == len(tickets) - 1)
        flag.touch()
        list(turns)
    assert (counter.connections, set(Ticket.objects.values_list("stage", flat=True))) == (1, {"person/failed"})
    assert (world.run(ASK).stage, counter.connections) == ("person/failed", 2)


def test_one_tickets_changes_reach_neither_the_layer_nor_another_ticket(world, run, view, settings):
    prepare("mkdir ~/env vendor; echo clean | tee ~/env/library ~/env/other vendor/module")
    run(nothing="true")
    [layer] = on_disk(settings)
    before = contents(layer)
    change = "echo dirty | tee -a ~/env/library greet.sh ~/new; chmod 0 ~/env/other; rm -r vendor; git commit -qam Mine"
    assert run(change=change) == {"change": "dirty"}
    look = "cat ~/env/library ~/env/other vendor/module; ls ~/new; git status --short; git log --all --grep Mine"
    assert run(resume=True, look="cat ~/env/library ~/new; ls vendor")["look"].startswith("clean\ndirty\ndirty\nls:")
    assert (
        run(look=look)["look"] == "clean\nclean\nclean\nls: cannot access '/home/agent/new': No such file or directory"
    )
    assert contents(layer) == before
    assert (TicketDirectory(world.ticket.id).home / "env").exists() == (view == "copy")


def test_tracked_directories_can_be_renamed_and_what_set_up_left_is_not_committed(world, run, view):
    world.repository.commit("main", {"src/a/one.py": "", "web/src/two.js": "", "web/package": ""})
    prepare(
        "mkdir -p web/node_modules/x src/a/__pycache__; touch web/node_modules/x/y 'odd [1]*'; stat -c %y src/a/* > ~/t"
    )
    seen = run(
        times="stat -c %y src/a/one.py | grep -cFf - ~/t",
        rename="git mv src lib && git mv web/src web/lib && git add -A && git status --short && ls web/node_modules",
    )
    assert seen["times"] != "0"
    assert sorted(seen["rename"].splitlines()) == [
        "R  src/a/one.py -> lib/a/one.py",
        "R  web/src/two.js -> web/lib/two.js",
        "x",
    ]


def test_workers_new_file_beside_what_set_up_left_is_committed(world, run):
    prepare("mkdir -p config/node_modules big; touch config/local.env big/{1..300}")
    add = "touch config/new.py config/node_modules/added; git add -A; git status --short"
    assert run(add=add) == {"add": "A  config/new.py"}
    world.repository.commit("main", {"big/tracked.py": ""})
    assert run(add="touch big/new.py; git add -A; git status --short") == {"add": "A  big/new.py"}


def test_moved_branch_is_set_up_on_top_and_anything_else_from_nothing(world, run, builds, monkeypatch):
    def layers_below():
        return len(run(commits="cat ~/commits")["commits"].split())

    def move():
        world.repository.commit("main", {"note": str(builds.connections)})

    assert (layers_below(), layers_below(), builds.connections) == (1, 1, 1)
    for reason in [
        lambda: configure("sources.widgets.env.MODE = 'test'"),
        lambda: configure("sources.widgets.prepare_env.TOKEN = 'another-token'"),
        lambda: (setup_status.request_rebuild("widgets"), world.work()),
    ]:
        move()
        assert layers_below() == 2
        reason()
        assert layers_below() == 1
    move()
    monkeypatch.setattr(expiry, "LIFETIME", timedelta())
    assert layers_below() == 1


@pytest.mark.parametrize("ending", ["true", "false"])
def test_set_up_that_ended_while_the_clock_was_ahead_is_not_reused(world, settings, ending):
    def stamps():
        records = settings.WORK_DIRECTORY.glob("layers/**/*.json")
        return {each: facts for each in records if "ended_at" in (facts := json.loads(each.read_text()))}

    prepare(ending)
    world.run(ANSWER)
    tomorrow = (timezone.now() + timedelta(days=1)).isoformat()
    for record, facts in stamps().items():
        record.write_text(json.dumps(facts | {"ended_at": tomorrow}))
    for _ in range(2):
        world.run(ANSWER)
    assert len([each for each in stamps().values() if each["ended_at"] != tomorrow]) == 1


def test_set_up_that_fails_on_top_starts_again_from_nothing(world, run):
    prepare("mkdir ~/tools && git log -1 --format=%H > ~/tools/commit")
    run(nothing="true")
    head = world.repository.commit("main", {"note": "moved"})
    assert run(commit="cat ~/tools/commit") == {"commit": head}
    assert "starts again from nothing" in Setup.objects.get().log


def test_layer_goes_when_no_ticket_needs_it_and_it_is_not_the_newest(world, builds, view, settings, monkeypatch):
    old = world.run(ANSWER)
    [first] = on_disk(settings)
    world.repository.commit("main", {"note": "moved"})
    world.run(ANSWER)
    assert first.exists() == (view == "overlay")

    Ticket.objects.filter(id=old.id).update(since=timezone.now() - timedelta(days=8))
    clean(world)
    assert not first.exists()
    Ticket.objects.update(since=timezone.now() - timedelta(days=8))
    clean(world)
    assert len(on_disk(settings)) == 1

    monkeypatch.setattr(expiry, "LIFETIME", timedelta())
    clean(world)
    assert (on_disk(settings), Setup.objects.get().size_bytes) == ([], None)
    assert list(settings.WORK_DIRECTORY.glob("trash/*")) == []


@pytest.mark.parametrize("view", ["overlay"], indirect=True)
@pytest.mark.parametrize("loss", ["layer", "clone"])
def test_directory_that_lost_its_layer_or_its_clone_is_made_again(world, run, builds, view, settings, loss):
    run(remove="rm -rf .git" if loss == "clone" else "true")
    if loss == "layer":
        shutil.rmtree(on_disk(settings)[0])
    assert run(resume=True, status="git status --short; wc -l < ~/commits") == {"status": "1"}
    assert "Your directory was lost" in world.worker_calls[-1].text


@pytest.mark.parametrize("view", ["overlay"], indirect=True)
def test_directory_over_a_layer_waits_while_there_are_no_overlays_and_keeps_its_work(world, run, builds, view):
    run(commit="git commit -q --allow-empty -m Mine")
    calls = len(world.worker_calls)
    configure("execution.sandbox = 'none'")
    world.issue.comment(world.alice, "Go on.")
    world.work()
    assert len(world.worker_calls) == calls
    assert "needs a sandbox with overlays" in Work.objects.get(kind="turn").error
    configure("execution.sandbox = 'bubblewrap'")
    world.play(ASK, ASK, shell("git log -1 --format=%s"), ASK)
    world.later()
    assert world.results[-1] == "Exit code 0.\nMine\n"


def test_directory_of_a_killed_trial_is_removed(world, settings):
    (left := settings.WORK_DIRECTORY / "trials" / "widgets-0" / "home").mkdir(parents=True)
    clean(world)
    assert not left.parent.exists()


def test_damaged_record_makes_no_layer(world, builds, settings):
    world.run(ASK)
    (on_disk(settings)[0] / layer_store.RECORD).write_text("")
    assert (world.run(ASK).stage, builds.connections) == ("person/answer", 2)


def test_without_a_sandbox_each_ticket_is_set_up_in_its_own_directory(world, run, builds, settings):
    configure("execution.sandbox = 'none'")
    assert [run(commits="wc -l < ~/commits") for _ in range(2)] == [{"commits": "1"}] * 2
    assert (builds.connections, on_disk(settings), Setup.objects.get().state) == (2, [], "ready")
    assert "You have the machine's own network" in world.worker_calls[-1].text
    assert not Work.objects.exclude(error="").exists()
