"""Machines with an older bubblewrap or git, and machines that forbid the sandbox."""

import os
import shlex
import shutil

import pytest

from executor.probes import why_git_fails
from executor.sandbox import obstacles
from executor.sandbox.bubblewrap import CannotStart, why_it_cannot_start
from executor.sandbox.session import SandboxDied
from tests.support.waiting import until

NO_PERMISSION = "No permissions to create a new namespace, likely because the kernel does not allow it."
UID_MAP = "setting up uid map: Permission denied"
LOOPBACK = "loopback: Failed RTM_NEWADDR: Operation not permitted"
NO_PROC = "Can't mount proc on /newroot/proc: Operation not permitted"
UBUNTU = {"sys/kernel/apparmor_restrict_unprivileged_userns": "1\n", "self/attr/current": "unconfined\n"}
SECCOMP = {"self/status": "Name:\tpython\nSeccomp:\t2\n"}
MASKED = {"self/mountinfo": "26 32 0:24 / /proc rw - proc proc rw\n27 26 0:5 /null /proc/kcore rw - tmpfs tmpfs rw\n"}
DOCKER = UBUNTU | SECCOMP | MASKED
LOAD_THE_PROFILE = "host and not the container, run this in Superagent's checkout: `sudo cp deploy/apparmor/superagent"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(name, script):
        (program := tmp_path / "programs" / name).parent.mkdir()
        program.write_text(f"#!/bin/sh\n{script}")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")

    return install


@pytest.fixture
def refuse(install, tmp_path, monkeypatch):
    """Have bubblewrap fail with these words, on a machine whose /proc has these files."""

    def refuse(said, files):
        install("bwrap", f"echo bwrap: {shlex.quote(said)} >&2; exit 1")
        monkeypatch.setattr(obstacles, "PROC", tmp_path / "proc")
        for name, text in files.items():
            (obstacles.PROC / name).parent.mkdir(parents=True, exist_ok=True)
            (obstacles.PROC / name).write_text(text)

    return refuse


def old_bubblewrap(version, lacks):
    return f"""for word; do case $word in
        --version) echo bubblewrap {version}; exit;;
        {lacks}) echo "bwrap: Unknown option $word" >&2; exit 1;;
    esac; done; exec {shutil.which("bwrap")} "$@" """


def test_bubblewrap_of_ubuntu_22_04_starts_and_temporary_files_stay_bounded(start, install):
    install("bwrap", old_bubblewrap("0.6.1", "--size|--overlay*"))
    assert why_it_cannot_start() is None
    sandbox = start(memory_mb=128)
    assert sandbox.run("head -c 140M /dev/zero > /tmp/large; sleep 30", timeout_seconds=30).code == -9
    assert "is in /tmp" in sandbox.take_notices()[0]
    assert sandbox.run("ls /tmp", timeout_seconds=30).output == "large\n"

    with pytest.raises(SandboxDied):
        until(lambda: not sandbox.run("head -c 50M /dev/zero >> /tmp/large", timeout_seconds=30), 5)


def test_bubblewrap_that_is_too_old_is_named(start, install):
    install("bwrap", old_bubblewrap("0.2.1", "--size|--ro-bind-try"))
    with pytest.raises(CannotStart, match=r"bubblewrap 0\.2\.1 is too old\. Install bubblewrap 0\.4 or newer"):
        start()
    assert "namespace" not in why_it_cannot_start()


@pytest.mark.parametrize(
    ("said", "files", "remedy"),
    [
        (UID_MAP, UBUNTU, LOAD_THE_PROFILE),
        (LOOPBACK, DOCKER, LOAD_THE_PROFILE),
        (NO_PERMISSION, DOCKER, "A seccomp filter"),
        ("pivot_root: Operation not permitted", DOCKER, "A seccomp filter"),
        (
            "Failed to make / slave: Permission denied",
            DOCKER | {"self/attr/current": "docker-default (enforce)\n"},
            "profile docker-default confines",
        ),
        (NO_PROC, DOCKER, "systempaths=unconfined"),
        (NO_PERMISSION, DOCKER | {"sys/kernel/unprivileged_userns_clone": "0\n"}, "unprivileged_userns_clone=1"),
        (
            "Creating new namespace failed: No space left on device",
            {"sys/user/max_user_namespaces": "0\n"},
            "sysctl user.max_user_namespaces=",
        ),
    ],
)
def test_each_obstacle_has_its_own_remedy(refuse, said, files, remedy):
    refuse(said, files)
    why = why_it_cannot_start()
    assert [each for each in (said, remedy, "deploy.md#what-the-sandbox-needs") if each not in why] == []


@pytest.mark.parametrize(
    ("said", "files"),
    [(UID_MAP, SECCOMP), (NO_PERMISSION, UBUNTU), (NO_PROC, {}), ("Can't mkdir /x: Permission denied", DOCKER)],
)
def test_nothing_is_guessed(refuse, said, files):
    refuse(said, files)
    assert why_it_cannot_start() == f"bwrap: {said}"


@pytest.mark.parametrize(("version", "is_named"), [("2.34.1", True), ("2.38.0", False), ("3.0.0.rc1", False)])
def test_git_that_is_too_old_is_named(install, version, is_named):
    install("git", f"echo git version {version}")
    assert why_git_fails().startswith(f"git {version} is too old") == is_named
