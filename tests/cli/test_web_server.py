"""The web role's server, over real sockets, with an application that tells what it was given."""

import asyncio
import json
import socket
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse

import pytest

from superagent.cli.roles.web_server.server import Server
from tests.support.stalls import STALLS, connect
from tests.support.waiting import until

MEGABYTE = 2**20


class Application:
    def __init__(self):
        self.held, self.go_on = [], threading.Event()

    def __call__(self, environ, start_response):
        if environ["QUERY_STRING"] == "hold":
            self.held.append(environ["PATH_INFO"])
            self.go_on.wait()
        start_response("200 OK", [("Set-Cookie", " a=1"), ("Set-Cookie", " b=2")])
        if environ["PATH_INFO"] == "/large":
            return [bytes(30 * MEGABYTE)]
        told = {name: value for name, value in environ.items() if isinstance(value, str)}
        return [json.dumps(told | {"read": len(environ["wsgi.input"].read())}).encode()]


@contextmanager
def running(application, done=None, **options):
    listener, done = socket.create_server(("127.0.0.1", 0), backlog=1024), done or threading.Event()
    port = listener.getsockname()[1]
    thread = threading.Thread(target=asyncio.run, args=[Server(application, listener, **options).run_until(done)])
    thread.start()
    try:
        yield port
    finally:
        application.go_on.set()
        done.set()
        thread.join()


@pytest.fixture(scope="module")
def port():
    with running(Application()) as port:
        yield port


@pytest.fixture(autouse=True)
def _nothing_is_logged(caplog):
    yield
    assert [each.getMessage() for each in caplog.get_records("call")] == []


def ask(port, method="GET", path="/", body=None, headers=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as client:
        client.request(method, path, body, headers or {})
        with client.getresponse() as answer:
            return answer.status, json.load(answer)


def answer_on(client):
    with HTTPResponse(client) as answer:
        answer.begin()
        return answer.status, answer.read()


def read_to_the_end(client):
    received = b""
    with suppress(ConnectionError):
        while part := client.recv(MEGABYTE):
            received += part
    return received


def is_closed_on_a_byte(client):
    try:
        client.send(b"a")
    except ConnectionError:
        return True
    return False


def test_every_stall_ends_at_the_deadline_even_if_bytes_trickle_in():
    with running(Application(), wait_seconds=0.3) as port, ExitStack() as stack:
        silent = [stack.enter_context(connect(port, start)) for start in STALLS.values()]
        trickling = [stack.enter_context(connect(port, start)) for start in STALLS.values()]
        trickling.append(stack.enter_context(connect(port, b"GET /large HTTP/1.1\r\n\r\n")))  # and it never reads
        until(lambda: all([is_closed_on_a_byte(each) for each in trickling]))  # noqa: C419
        for client in silent:
            read_to_the_end(client)


def test_slow_application_is_not_taken_for_a_slow_client():
    application = Application()
    with running(application, wait_seconds=1) as port, connect(port, b"GET /?hold HTTP/1.1\r\n\r\n") as client:
        until(lambda: application.held)
        with connect(port) as later:
            read_to_the_end(later)
        application.go_on.set()
        assert answer_on(client)[0] == 200


def test_request_reaches_the_application_whole_and_with_its_length(port):
    headers = {"X-Forwarded-Proto": "https", "X_Forwarded_For": "forged", "Content-Type": "text/plain"}
    _, told = ask(port, "POST", "/a%20b/%C3%A9?c=%20", iter([b"in ", b"chunks"]), headers)
    assert (told["PATH_INFO"].encode("latin-1").decode(), told["QUERY_STRING"]) == ("/a b/é", "c=%20")
    assert (told["CONTENT_LENGTH"], told["read"], told["CONTENT_TYPE"]) == ("9", 9, "text/plain")
    assert (told["wsgi.url_scheme"], told["REMOTE_ADDR"]) == ("https", "127.0.0.1")
    assert not {"HTTP_X_FORWARDED_FOR", "HTTP_TRANSFER_ENCODING"} & set(told)
    assert ask(port, path="http://agent.example/whole?address")[1]["PATH_INFO"] == "/whole"


def test_requests_on_one_connection_are_answered_in_order(port):
    requests = b"HEAD /first HTTP/1.1\r\n\r\nGET /second HTTP/1.1\r\n\r\nGET /third HTTP/1.0\r\n\r\n"
    with connect(port, requests) as client:
        _, first, second, third = read_to_the_end(client).split(b"HTTP/1.1 200 OK")
    assert (first.endswith(b"\r\n\r\n"), b"/second" in second, b"/third" in third) == (True, True, True)
    assert b"Set-Cookie: a=1\r\nSet-Cookie: b=2\r\n" in first


def test_of_a_body_over_the_limit_the_application_gets_only_the_length(port):
    body = bytes(25 * MEGABYTE)
    assert ask(port, "POST", body=body)[1]["read"] == len(body)
    for too_large in [body + b"a", iter([body, body])]:
        _, told = ask(port, "POST", body=too_large)
        assert (int(told["CONTENT_LENGTH"]) > len(body), told["read"]) == (True, 0)
    with connect(port, b"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 99999999999\r\n\r\n") as client:
        assert b"Continue" not in read_to_the_end(client)


@pytest.mark.parametrize(
    "sent",
    [
        b"\x16\x03\x01\xff\r\n\r\n",
        b"GET http://[ HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\nA: " + b"a" * 40_000,
        b"POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: " + b"9" * 5000 + b"\r\n\r\n",
        b"POST / HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
        b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n\xff\r\n",
    ],
    ids=lambda sent: repr(sent[:40]),
)
def test_malformed_request_never_reaches_the_application(port, sent):
    with connect(port, sent) as client:
        assert read_to_the_end(client) in {b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"}


def test_oldest_of_the_large_stalls_gives_way_to_a_new_large_body(port):
    with ExitStack() as stack:
        start = b"POST / HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (25 * MEGABYTE) + bytes(24 * MEGABYTE)
        oldest, _ = [stack.enter_context(connect(port, start)) for _ in range(2)]
        assert ask(port, "POST", body=bytes(25 * MEGABYTE))[1]["read"] == 25 * MEGABYTE
        assert read_to_the_end(oldest) == b""


def test_requests_that_fill_their_threads_hold_up_no_other_kind():
    application = Application()
    with running(application) as port, ExitStack() as stack:
        for request in [b"POST /sign-in/?hold", b"GET /page?hold"] * 16:
            stack.enter_context(connect(port, request + b" HTTP/1.1\r\n\r\n"))
        large = b"POST /webhooks/?hold HTTP/1.1\r\nContent-Length: 200000\r\n\r\n" + bytes(200_000)
        stack.enter_context(connect(port, large))
        until(lambda: len(application.held) == 8)
        assert [ask(port, "POST", path)[0] for path in ["/webhooks/", "/readyz", "/sign-in/"]] == [200, 200, 503]
        assert application.held.count("/sign-in/") == 1


def test_provider_that_never_answers_holds_up_neither_passwords_nor_pages():
    application = Application()
    with running(application) as port, ExitStack() as stack:
        for _ in range(16):
            stack.enter_context(connect(port, b"GET /sign-in/company/callback/?hold HTTP/1.1\r\n\r\n"))
        until(lambda: len(application.held) == 4)
        assert [ask(port, method, "/sign-in/")[0] for method in ["GET", "POST"]] == [200, 200]


def test_healthz_is_never_refused(port):
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(port, b"GET /healthz HTTP/1.1\r\n")) for _ in range(200)]
        for client in clients:
            client.sendall(b"\r\n")
        assert {answer_on(client)[0] for client in clients} == {200}


def test_request_under_way_is_answered_before_the_server_ends():
    application, done = Application(), threading.Event()
    request = b"GET /?hold HTTP/1.1\r\n\r\n"
    with running(application, done) as port, connect(port) as idle, connect(port, request) as client:
        until(lambda: application.held)
        done.set()
        read_to_the_end(idle)
        application.go_on.set()
        assert answer_on(client)[0] == 200
