"""What a worker can and cannot reach."""

import os
import signal
import socket

import pytest

from executor.sandbox import start as starting
from executor.sandbox.bubblewrap import CannotStart, isolation
from executor.sandbox.session import OperationFailed
from superagent.config.schema import Execution
from tests.support.processes import with_argument
from tests.support.waiting import until


def run(sandbox, command):
    return sandbox.run(command, timeout_seconds=30)


def test_environment_of_the_host_is_nowhere_inside(start, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_only_on_the_host")
    shown = run(start(), "env; cat /proc/*/environ /proc/*/cmdline").output
    assert "HOME=/home/agent" in shown
    assert "ghp_only_on_the_host" not in shown


def test_state_directory_is_hidden_even_inside_a_readable_path(start, settings, tmp_path):
    settings.STATE_DIRECTORY = tmp_path / "tools" / "state"
    settings.STATE_DIRECTORY.mkdir(parents=True)
    (settings.STATE_DIRECTORY / "secret_key").write_text("the key")
    (tmp_path / "tools" / "compiler").write_text("a toolchain")
    sandbox = start(read_only_paths=[tmp_path / "tools"])
    assert run(sandbox, f"find {tmp_path} -type f -exec cat {{}} +").output == "a toolchain"


def test_only_the_tickets_own_directories_are_writable(start):
    places = "/ /usr /etc /dev /origin.git /home /home/agent /exchange /tmp"
    writable = run(start(), f"for each in {places}; do [ -w $each ] && echo $each; done").output
    assert writable.split() == ["/home/agent", "/exchange", "/tmp"]


def test_server_on_the_host_is_out_of_reach(start):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "refused" in run(start(), f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}").output


def test_host_processes_are_out_of_sight(start):
    assert run(start(), "cat /proc/[0-9]*/comm; true").output.split() == ["bwrap", "sandbox", "bash"]


def test_file_tools_follow_no_link_out_of_the_sandbox(start, host, tmp_path):
    (outside := tmp_path / "outside").write_text("the host's")
    (host.clone / "link").symlink_to(outside)
    sandbox = start()
    with pytest.raises(OperationFailed):
        sandbox.read("link")
    with pytest.raises(OperationFailed):
        sandbox.write("link", "the worker's")
    assert outside.read_text() == "the host's"


def test_commands_share_their_temporary_files_and_background_processes(start):
    sandbox = start()
    run(sandbox, "mkfifo /tmp/pipe; echo hello > /tmp/pipe &")
    assert run(sandbox, "cat /tmp/pipe").output == "hello\n"


def test_input_is_closed(start):
    assert run(start(), "cat; read line").code == 1


def test_stray_bytes_are_replaced_and_floods_are_cut(start):
    sandbox = start()
    assert run(sandbox, r"printf '\377\0'").output == "\ufffd\ufffd"
    flood = run(sandbox, "echo first; head -c 200000000 /dev/zero | tr '\\0' x; echo last").output
    assert (flood[:5], flood[-5:]) == ("first", "last\n")
    assert len(flood) < 70_000


def test_command_and_its_children_die_at_the_limit(start, sleeper):
    assert start().run(f"sleep {sleeper} & sleep {sleeper}", timeout_seconds=0.2).code is None
    until(lambda: not with_argument(sleeper))


@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
@pytest.mark.parametrize("step", ["{nap}; {next}", "{nap} | (read; {next})", "set -m; {nap}; {next}"])
def test_killed_command_does_not_go_on_to_its_next_step(start, host, sleeper, kind, step):
    sandbox, many = start(sandbox=kind), 30
    command = step.format(nap=f"sleep {sleeper}", next="echo > next")
    scatter_the_ids = "for _ in {1..20}; do (:); done"
    sandbox.start(1, f"for _ in $(seq {many}); do ({scatter_the_ids}; {command}) & done; wait", wait_seconds=0)
    until(lambda: len(with_argument(sleeper)) == many)
    sandbox.kill(1)
    assert (with_argument(sleeper), (host.clone / "next").exists()) == ([], False)


@pytest.mark.parametrize(("kind", "how"), [("bubblewrap", "setsid"), ("none", "")])
def test_nothing_outlives_the_sandbox(start, sandboxes, sleeper, kind, how):
    run(start(sandbox=kind), f"{how} sleep {sleeper} &")
    until(lambda: with_argument(sleeper))
    sandboxes.close()
    until(lambda: not with_argument(sleeper))


def test_without_bubblewrap_nothing_runs(start, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(CannotStart, match="not installed"):
        start()


def test_ordinary_clean_up_does_not_end_the_sandbox(start):
    sandbox = start()
    assert run(sandbox, "cat /proc/$PPID/comm; kill $PPID; kill -INT $PPID").output == "sandbox\n"
    assert run(sandbox, "kill $$").code == -signal.SIGTERM


def test_path_inside_the_state_directory_is_never_shown(start, settings):
    with pytest.raises(CannotStart, match="own state"):
        start(read_only_paths=[settings.STATE_DIRECTORY / "work"])


def test_memory_and_temporary_files_are_limited_for_good(start):
    sandbox = start(memory_mb=128, tmp_mb=1)
    assert "memory exhausted" in run(sandbox, "dd if=/dev/zero of=/dev/null bs=200M count=1").output
    assert run(sandbox, "dd if=/dev/zero of=/dev/null bs=20M count=1").code == 0
    assert "not permitted" in run(sandbox, "ulimit -d unlimited").output
    for place in ("/tmp", "/dev/shm") if "--size" in isolation(Execution()) else ():
        assert "No space left" in run(sandbox, f"head -c 2M /dev/zero > {place}/large").output


def test_root_is_warned_that_the_kernel_does_not_limit_its_processes(start, caplog):
    starting._warn_of_root.cache_clear()
    start()
    assert ("runs as root" in caplog.text) == (os.geteuid() == 0)


def test_file_tools_take_a_tilde_for_the_home_directory(start, host):
    (sandbox := start()).write("~/notes", "Remember.")
    assert sandbox.read("~/notes") == (host.home / "notes").read_text() == "Remember."


def test_output_comes_without_colour_codes(start):
    assert run(start(), r"printf '\033[32m\033[1m3 passed\033[0m'").output == "3 passed"
