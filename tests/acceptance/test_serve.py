import os
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from superagent.demo.standins.github import sign
from tests.support.model_scripts import FIX, shell, task_of
from tests.support.processes import descendants, is_running, with_argument
from tests.support.waiting import until

REQUEST = "@acme-agent please fix this"


def wait_for_result(stack, github, issue):
    stack.until("the result", lambda: issue.comments[-1].user == github.agent)
    github.flush()
    [ticket] = stack.list("tickets")
    [pull] = issue.repository.pulls
    [comment] = [each for each in issue.comments if each.user == github.agent]
    assert (ticket["stage"], ticket["pull_request"]) == ("person/review", pull.html_url)
    assert pull.html_url in comment.body
    assert "Welcome to" in issue.repository.read(pull.head, "greet.sh")


def test_request_delivered_three_times_is_done_once_and_a_strangers_not_at_all(serve, stack, github, model):
    issue = serve()

    issue.comment(github.user("mallory"), REQUEST)
    [refusal] = stack.until("a Decision", lambda: stack.list("decisions"))
    assert (refusal["kind"], stack.list("triggers")[0]["admission"]) == ("ignore", "refused")
    assert (model.requests, github.writes, stack.list("tickets")) == ([], [], [])

    delivery = issue.add_comment(github.user("alice"), REQUEST).delivery
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(github.redeliver, [delivery] * 3)) == [200] * 3
    wait_for_result(stack, github, issue)
    outcomes = [each["outcome"] for each in stack.list("deliveries") if each["guid"] == delivery.guid]
    assert sorted(outcomes) == ["duplicate", "duplicate", "stored"]
    assert len(model.calls) == 1 + len(FIX)

    children = descendants(stack.process.pid)
    stack.process.terminate()
    assert stack.process.wait() == 0
    until(lambda: not any(map(is_running, children)))
    assert not re.search("WARNING(?!.*runs as root)|ERROR|Traceback", stack.log.read_text())


@pytest.mark.slow
def test_very_first_command_can_be_serve(stack):
    with stack.log.open("wb") as log:
        stack.process = subprocess.Popen(
            stack.command("serve", "--port=0"), env=stack.environment, stdout=log, stderr=log
        )
    stack.url = stack.until("an address", lambda: re.search(r"listening on (\S+)/", stack.log.read_text()))[1]
    stack.until("every role to be ready", stack.is_ready)


@pytest.mark.slow
def test_door_of_the_real_server(serve, stack, github):
    delivery = serve().add_comment(github.user("mallory"), REQUEST).delivery
    too_large = b" " * (25 * 2**20 + 1)

    def post(body, *, chunked=False, secret=github.webhook_secret):
        headers = delivery.headers | {"X-Hub-Signature-256": sign(secret, body)}
        return stack.http.post(github.webhook_url, iter([body]) if chunked else body, headers=headers).status_code

    assert post(delivery.body, secret="guessed") == 401
    assert post(b"[]") == 400
    assert post(too_large) == post(too_large, chunked=True) == 413
    assert post(delivery.body, chunked=True) == 200
    with closing(HTTPConnection(urlsplit(stack.url).netloc)) as plain:  # it reads no answer until it has sent all
        for path, status in [("main", 413), ("other", 404), ("main", 413)]:
            plain.request("POST", f"/webhooks/github/{path}/", too_large[: 10**6 if status == 404 else None])
            with plain.getresponse() as answer:
                assert (answer.status, b"error" in answer.read()) == (status, True)
        plain.request("POST", "/webhooks/github/main/", headers={"Content-Length": str(10**10)})
        assert plain.getresponse().status == 413
    assert len(stack.list("triggers")) == 1

    link = re.search(r"http://\S+/setup/\w+/", stack.log.read_text())[0]
    assert "Create the first account" in stack.http.get(link).text
    assert stack.http.get(f"{stack.url}/static/panel/panel.css").ok


@pytest.mark.slow
def test_work_and_its_unread_comments_survive_the_death_of_every_child_and_none_survives_serve(
    serve, stack, github, model, sleeper
):
    dead = threading.Event()

    def count_the_runs(call):
        dead.wait(60)  # the first holder asks too, if its command became a job
        return shell("cat ~/runs")

    issue = serve(shell(f"echo begun >> ~/runs; sleep {sleeper}; echo ended >> ~/runs"), count_the_runs, *FIX)
    issue.comment(github.user("alice"), REQUEST)
    stack.until("the command", lambda: with_argument(sleeper))
    remarks = ["Keep the exclamation mark.", "Leave the README as it is."]
    for remark in remarks:
        issue.comment(github.user("alice"), remark)

    for pid in Path(f"/proc/{stack.process.pid}/task/{stack.process.pid}/children").read_text().split():
        os.kill(int(pid), signal.SIGKILL)
    until(lambda: not with_argument(sleeper))
    dead.set()
    wait_for_result(stack, github, issue)
    calls = [call for call in model.calls if task_of(call) == "work"]
    first, next_turn = calls[0], calls[-1 - len(FIX) :]
    assert next_turn[0].body["messages"][: len(first.body["messages"])] == first.body["messages"]
    assert [call.step for call in calls].count(0) == 1
    assert re.findall("begun|ended", next_turn[-1].results[1]) == ["begun"]
    for words in ["run was interrupted", *remarks]:
        assert words not in first.text
        assert [call.text.count(words) for call in next_turn] == [1] * len(next_turn)

    children = descendants(stack.process.pid)
    stack.process.kill()
    until(lambda: not any(map(is_running, children)), seconds=5)


@pytest.mark.slow
def test_turn_that_a_shutdown_interrupts_goes_on_at_the_next_start(serve, stack, github, sleeper):
    issue = serve(shell(f"sleep {sleeper}"), *FIX)
    issue.comment(github.user("alice"), REQUEST)
    stack.until("the command", lambda: with_argument(sleeper))
    stack.stop()
    until(lambda: not with_argument(sleeper))

    github.webhook_url = None
    stack.start()
    wait_for_result(stack, github, issue)


@pytest.mark.slow
def test_request_that_arrives_while_a_shared_redis_is_frozen_starts_when_it_is_back(shared_redis, serve, stack, github):
    issue = serve()
    shared_redis.process.send_signal(signal.SIGSTOP)
    assert issue.comment(github.user("alice"), REQUEST).delivery.status == 200
    assert not stack.is_ready()

    shared_redis.process.kill()
    shared_redis.process.wait()
    shared_redis.start()
    wait_for_result(stack, github, issue)
