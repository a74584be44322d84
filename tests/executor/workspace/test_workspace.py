"""`prepare`, `services`, what a clone lacks, and the work volume."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executor.directories import TicketDirectory, mirror_directory, tickets_on_disk
from executor.git.command import git
from executor.workspace import services_command
from superagent.core import operator_actions
from superagent.core.tickets.models import Ticket
from superagent.ops.health import system_problems
from superagent.work.wake import wake
from tests.support.model_scripts import ANSWER, ASK
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure

TOKEN = "token-of-the-index"


def prepare(command, **more):
    keys = "".join(f"\n{key} = {value!r}" for key, value in more.items())
    configure(f"[sources.widgets]\nprepare = '''{command}'''\nprepare_env.TOKEN = '{TOKEN}'{keys}")


@pytest.mark.slow
@pytest.mark.parametrize("worker", ["builtin"], indirect=True)
def test_prepare_runs_once_with_network_on_the_default_branch_and_meets_nothing_of_a_workers(world, worker, site):
    index = site("127.0.0.1")
    prepare(
        f"curl -sS http://{index.address}/${{#TOKEN}} > ~/prepared; cat note ~/planted >> ~/prepared\necho >> greet.sh",
        services="echo started >> ~/starts; test -e greet.sh",
    )
    world.repository.commit("main", {"note": " on main\n"})
    commit = "git status --short; echo mine > note; echo planted > ~/planted; git commit -qam Mine"
    assert worker.run(change=commit, token="printenv TOKEN", publish=True) == {"change": "", "token": ""}
    assert worker.run(resume=True, starts="cat ~/starts; rm -rf ~/repo/.git") == {"starts": "started\nstarted"}
    assert index.connections == 1

    seen = worker.run(resume=True, prepared="cat ~/prepared", note="cat note")
    assert seen == {"prepared": f"got /{len(TOKEN)} on main", "note": "mine"}
    assert "services.log" not in world.worker_calls[-1].text


def test_prepare_is_ended_at_its_time_limit(world):
    prepare("sleep 600", prepare_timeout_seconds=1)
    assert world.run(ASK).stage == "person/failed"
    assert "took more than 1 s" in world.said[0]


def test_service_that_stays_in_the_foreground_is_left_running(start, sleeper, monkeypatch):
    monkeypatch.setattr(services_command, "SERVICES_SECONDS", 0.1)
    assert services_command.run(start(), f"sleep {sleeper}") is None
    assert until(lambda: with_argument(sleeper))


def test_failed_prepare_fails_the_ticket_with_its_log_until_a_retry(world, admin_client):
    prepare("touch ~/half; echo no access with $TOKEN; exit 3")
    ticket = world.run(ASK)
    world.later()
    assert (ticket.stage, world.worker_calls, len(world.said)) == ("person/failed", [], 1)
    assert "exited with 3" in world.said[0]
    assert "no access" not in world.said[0]
    assert "no access with [redacted]" in admin_client.get(f"/tickets/{ticket.id}/").text

    prepare("test ! -e ~/half")
    operator_actions.retry(ticket.id)
    world.work()
    assert world.ticket.stage == "person/answer"


def test_worker_is_told_of_failed_services_and_of_what_its_clone_lacks(world, site):
    elsewhere, bare = site("127.0.0.1"), world.repository.bare
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 90000000000\n"
    files = {
        ".gitattributes": "*.bin filter=lfs\n",
        ".gitmodules": f'[submodule "lib"]\npath = vendor/my lib\nurl = http://{elsewhere.address}/lib.git\n',
        ".lfsconfig": f"[lfs]\nurl = http://{elsewhere.address}/lfs\n",
        "模型.bin": pointer,
        "whole.bin": "never moved to LFS",
    }
    parent = world.repository.commit("main", files)
    commit = f"commit refs/heads/main\ncommitter A <a@b> 1 +0000\ndata 0\nfrom {parent}\n"
    bare.git("fast-import", "--quiet", stdin=f"{commit}M 160000 {'b' * 40} vendor/my lib\n".encode())
    prepare("true", services="echo no room for the database; false")
    assert world.run(ASK).stage == "person/answer"
    told = world.worker_calls[0].text
    assert '{"submodules": ["vendor/my lib"], "lfs_files": ["模型.bin"]}' in told
    assert "no room for the database" in told
    assert elsewhere.connections == 0


@pytest.mark.slow
def test_secret_across_the_cut_of_the_services_log_is_not_shown_in_part(world):
    token = world.github.token
    spelled = f"printf %s {token[:4]} {token[4:]}"
    prepare("true", services=f"{spelled}; head -c {services_command.LOG_CHARACTERS - len(token) + 1} /dev/zero; false")
    world.run(ASK)
    assert "services has failed" in world.worker_calls[0].text
    assert token[1:] not in world.worker_calls[0].text


def test_below_the_floor_of_free_space_turns_wait_and_intake_goes_on(world, settings):
    configure(f"execution.min_free_mb = {10**12}")
    ticket = world.run(ASK)
    for _ in range(2):
        world.later()
    assert (ticket.stage, world.worker_calls) == ("working/queued", [])
    assert [
        each for each in system_problems.problems() if f"Free some space in {settings.WORK_DIRECTORY}" in each.remedy
    ]
    configure("execution.min_free_mb = 0")
    world.later()
    assert world.ticket.stage == "person/answer"


@pytest.mark.slow
def test_directory_and_pinned_ref_go_seven_days_after_the_end(world, settings, tmp_path):
    old, recent, still_open = world.run(ANSWER), world.run(ANSWER), world.run(ASK)
    for ticket, days in [(old, 7.1), (recent, 6.9), (still_open, 30)]:
        Ticket.objects.filter(id=ticket.id).update(since=timezone.now() - timedelta(days=days))
    (outside := tmp_path / "outside").mkdir()
    (outside / "canary").touch(0o400)
    (cache := TicketDirectory(old.id).root / "home" / "cache").mkdir()
    (cache / "link").symlink_to(outside)
    cache.chmod(0o500)

    wake("clean", "volume")
    world.work()
    assert sorted(tickets_on_disk()) == [recent.id, still_open.id]
    assert list(settings.WORK_DIRECTORY.glob("trash/*")) == []
    pinned = git(
        mirror_directory(old.mandate.place_of_work), "for-each-ref", "--format=%(refname:lstrip=3)", "refs/superagent"
    )
    assert set(pinned.split()) == {str(recent.id), str(still_open.id)}
    assert (outside / "canary").stat().st_mode & 0o777 == 0o400
