"""The executor's seccomp profile, on this machine's kernel. `scripts/compose-test` tries it in a container."""

import subprocess
import sys

import pytest

from superagent.machine_settings import SUPERAGENT
from tests.compose.safe_defaults import REFUSED_CALLS
from tests.deploy import under_seccomp

SOCKETS = """
import socket
for family, protocol in [("UNIX", 0), ("INET", 0), ("NETLINK", 0), ("NETLINK", 12), ("ALG", 0), ("VSOCK", 0)]:
    try:
        socket.socket(getattr(socket, f"AF_{family}"), socket.SOCK_DGRAM, protocol).close()
        print("opened")
    except OSError as error:
        print(error.errno)
"""


def confined(*command):
    done = subprocess.run([sys.executable, under_seccomp.__file__, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_sandbox_starts():
    assert confined(*SUPERAGENT, "check-sandbox") == "The sandbox starts.\n"


def test_calls_and_sockets_that_no_build_needs_are_refused():
    assert confined(sys.executable, "-c", REFUSED_CALLS).split() == ["ENOSYS"] * 3
    assert confined(sys.executable, "-c", SOCKETS).split() == ["opened"] * 3 + ["38"] * 3


@pytest.mark.slow
def test_project_is_set_up_fixed_verified_and_captured():
    said = confined(*SUPERAGENT, "demo", "--once")

    assert "run in a bubblewrap sandbox" in said
    assert "before and after" in said
