"""Strangers who stall, or who send much, hold up nobody else on the real web role."""

import re
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from superagent.demo.configuration import github_tables
from tests.support.installations.web_alone import start_web
from tests.support.stalls import STALLS, connect

USUAL_DESCRIPTOR_LIMIT = 1024


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


@pytest.mark.slow
def test_webhook_is_stored_beside_thousands_of_stalls_and_many_large_bodies(stack, github):
    stack.configure(github_tables(github))
    url = start_web(stack)
    resource.prlimit(stack.process.pid, resource.RLIMIT_NOFILE, (USUAL_DESCRIPTOR_LIMIT, USUAL_DESCRIPTOR_LIMIT))
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    port, github.webhook_url = urlsplit(url).port, f"{url}/webhooks/github/main/"
    issue = github.create_repository("acme/widgets").open_issue(github.user("alice"), "Typo")
    at_first = peak_megabytes(stack.process.pid)

    def assert_others_are_served():
        assert stack.http.get(f"{url}/healthz", cookies={"sessionid": "a" * 32}, timeout=10).ok
        assert stack.http.get(f"{url}/sign-in/", timeout=10).ok
        assert "stored" in issue.comment(github.user("alice"), "@acme-agent fix it").delivery.answer

    def send_a_large_body(held_back):
        client = socket.create_connection(("127.0.0.1", port), timeout=60)
        with suppress(ConnectionError):
            client.sendall(
                b"POST /webhooks/github/main/ HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % len(large)
            )
            client.sendall(large[held_back:])
        return client

    with ExitStack() as clients:
        for path in [b"/webhooks/github/main/", b"/sign-in/", b"/static/panel/panel.css", b"/api/v1/requests/"]:
            for start in [*STALLS.values()] * 60:
                clients.enter_context(connect(port, start.replace(b"/path", path)))
            assert_others_are_served()

        large = memoryview(bytes(25 * 2**20))
        with ThreadPoolExecutor(24) as pool:
            for client in pool.map(send_a_large_body, [0, 1] * 12):
                clients.enter_context(client)
        assert_others_are_served()
        assert peak_megabytes(stack.process.pid) - at_first < 200

        stack.process.terminate()
        assert stack.process.wait() == 0
    assert "Traceback" not in stack.log.read_text()
