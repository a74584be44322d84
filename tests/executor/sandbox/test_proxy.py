"""The sandbox's way out."""

import socket
import sys
from pathlib import Path

import pytest

from executor.sandbox.proxy import MOST_CONNECTIONS, Proxy
from executor.sandbox.proxy_request import ProxyRequest
from executor.workspace.allowed_hosts import MOST_REFUSED, EgressGuard
from superagent.config.host_syntax import Endpoint
from superagent.work.claim import claim_next
from superagent.work.queues import Queue
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure


def allowing(*entries):
    return Proxy([Endpoint.parse(entry) for entry in entries], lambda endpoint: False)


def output(sandbox, command):
    return sandbox.run(command, timeout_seconds=60).output


@pytest.mark.parametrize("how", ["", "--proxytunnel"])
def test_large_body_goes_out_and_comes_back_whole(start, site, how):
    echo = site(OUTSIDE)
    send = f"curl -sS {how} --data-binary @sent http://{echo.address}/ -o received"
    command = f"head -c 5000000 /dev/urandom > sent && {send} && cmp sent received && echo same"
    assert output(start(proxy=allowing(echo.address)), command) == "same\n"
    assert "Proxy-Connection" not in echo.headers


def test_connection_to_an_allowed_host_carries_no_request_to_another(start, site):
    allowed, other = site(OUTSIDE), site(OUTSIDE)
    both = f"curl -sS -H 'Host: {other.address}' http://{allowed.address}/a http://{other.address}/b"
    assert output(start(proxy=allowing(allowed.address)), both).startswith("got /aThe sandbox refused")
    assert (allowed.headers.get_all("Host"), other.connections) == ([allowed.address], 0)


def test_more_requests_than_it_takes_at_once_are_all_answered(start, site):
    allowed, many = site(OUTSIDE), MOST_CONNECTIONS + 20
    allowed.socket.listen(many)
    command = f"curl -s --parallel --parallel-immediate --parallel-max {many} 'http://{allowed.address}/[1-{many}]'"
    assert output(start(proxy=allowing(allowed.address)), command).count("got /") == many


def test_server_of_one_command_answers_the_next_beside_an_allowed_loopback_port(start, site):
    index = site("127.0.0.1")
    sandbox = start(proxy=allowing(f"LocalHost:{index.port}"))
    output(sandbox, f"echo mine > page; {Path(sys.executable).resolve()} -m http.server 8000 -b 127.0.0.1 &> log &")
    own = "until curl -sf http://localhost:8000/page; do sleep 0.05; done"
    assert output(sandbox, f"{own}; curl -sS http://localhost:{index.port}/simple/") == "mine\ngot /simple/"


def test_allowed_host_that_is_down_is_not_called_refused(start):
    with socket.socket() as bound:
        bound.bind((OUTSIDE, 0))
        address = f"{OUTSIDE}:{bound.getsockname()[1]}"
        assert "is allowed, but could not be reached" in output(start(proxy=allowing(address)), f"curl {address}")


def test_open_connection_ends_with_the_sandbox(start, sandboxes):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        output(start(proxy=allowing(f"127.0.0.1:{port}")), f"(exec 3<> /dev/tcp/127.0.0.1/{port}; sleep 600) &")
        server.settimeout(60)
        with server.accept()[0] as connection:
            connection.settimeout(60)
            sandboxes.close()
            assert connection.recv(1) == b""


@pytest.mark.parametrize(
    ("line", "endpoint"),
    [
        ("CONNECT Example.TEST:443 HTTP/1.1", "example.test"),
        ("GET http://example.test/a?b HTTP/1.1", "example.test:80"),
        ("GET http://example.test.:81?@other.test HTTP/1.0", "example.test:81"),
        ("CONNECT [0::1]:8443 HTTP/1.1", "[::1]:8443"),
    ],
)
def test_request_names_its_endpoint(line, endpoint):
    assert str(ProxyRequest.parse(f"{line}\r\n\r\n".encode()).endpoint) == endpoint


@pytest.mark.parametrize("target", ["/", "http://example.test:80@other.test/", "ftp://example.test/", "http://a:0/"])
def test_request_without_one_clear_endpoint_is_not_read(target):
    with pytest.raises(ValueError, match=r"must|neither"):
        ProxyRequest.parse(f"GET {target} HTTP/1.1\r\n\r\n".encode())


def test_refusals_are_bounded_and_a_host_allowed_meanwhile_is_let_through(world):
    ticket = world.accept()
    lease = claim_next(Queue.TURNS)
    endpoints = [Endpoint("example.test", port) for port in range(1, MOST_REFUSED + 6)]
    for keeper, tried in [(EgressGuard("widgets", lease), endpoints), (EgressGuard("widgets", lease), endpoints[-1:])]:
        assert not any(map(keeper.admits, tried))
    assert ticket.refused_hosts.count() == MOST_REFUSED
    configure('sources.widgets.allowed_hosts = "EXAMPLE.test:1"')
    assert keeper.admits(endpoints[0])
