"""Input past each limit is refused by name, by processes that could not hold it."""

import re
import resource
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import descendants, with_argument

MEMORY = 600 * 2**20
GIGABYTE = 2**30


def cap(pid=0):
    resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY, MEMORY))


@pytest.mark.slow
def test_endless_file_is_refused(stack, tmp_path):
    (prompts := tmp_path / "prompts.toml").write_text(f'prompts.delivery = "{"x" * 300_000}"')
    for arguments, limit in [
        (["config", "apply", "/dev/zero"], "1 MB"),
        (["config", "apply", str(prompts)], "200 KB"),
        (["restore", str(prompts)], "not a backup"),
    ]:
        command = stack.command(*arguments)
        done = subprocess.run(command, env=stack.environment, preexec_fn=cap, capture_output=True, text=True)
        assert (done.returncode, limit in done.stderr, "Traceback" in done.stderr) == (1, True, False)


@pytest.mark.slow
def test_huge_request_is_refused(serve, stack):
    serve()
    for pid in set(descendants(stack.process.pid)) & set(with_argument("web")):
        cap(pid)
    token = stack.run("token", "create", "ci")
    for path, limit in [("webhooks/github/main/", "25 MB"), ("api/v1/requests/", "2.5 MB"), ("sign-in/", "2.5 MB")]:
        for framing in [["-HTransfer-Encoding:", f"-HContent-Length: {GIGABYTE}"], ["-HTransfer-Encoding: chunked"]]:
            # curl stops sending once it has the answer.
            command = ["curl", "-si", "--noproxy", "*", "-XPOST", "-T-", f"{stack.url}/{path}"]
            headers = [*framing, "-HExpect:", f"-HAuthorization: Bearer {token}"]
            with Path("/dev/zero").open() as zeros:
                answer = subprocess.run([*command, *headers], stdin=zeros, capture_output=True, text=True).stdout
            assert (answer.split()[1:2], limit in answer) == (["413"], True), (path, framing, answer)
    chunks, bearer = iter([b'{"source": "widgets",', b'"text": "Why?"}']), {"Authorization": f"Bearer {token}"}
    headers = bearer | {"Content-Type": "application/json"}
    assert stack.http.post(f"{stack.url}/api/v1/requests/", chunks, headers=headers).status_code == 201
    assert not re.search("MemoryError|Traceback", stack.log.read_text())


@pytest.mark.slow
def test_deployment_check_is_clean_behind_tls(stack):
    assert "no issues" in stack.run("check", "--deploy", "--fail-level=WARNING", SUPERAGENT_URL="https://agent.example")
