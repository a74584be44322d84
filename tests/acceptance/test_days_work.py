"""A worker in a real Python project: a dependency, a server, a slow suite, a follow-up, a fix."""

import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.standins.model import say, tool
from tests.support.model_scripts import ACCEPT, shell, task_of

PROJECT = {
    "AGENTS.md": "The tests need the server: start server.py first.\n",
    ".gitignore": "__pycache__\n",
    "requirements.txt": "till-money==1.0\n",
    "prices.py": "from till_money import euros\n\n\ndef total(cents):\n    return euros(sum(cents[1:]))\n",
    "server.py": """
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import reload

import prices


class Till(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(reload(prices).total([int(each) for each in self.path[1:].split(",")]).encode())


HTTPServer(("127.0.0.1", 8123), Till).serve_forever()
""",
    "test_till.py": """
import time
import unittest
from urllib.request import urlopen


class Tests(unittest.TestCase):
    def test_slowly(self):
        time.sleep(6)

    def test_total(self):
        self.assertEqual(urlopen("http://localhost:8123/150,200").read(), b"EUR 3.50")
""",
}
WHEEL = {
    "till_money.py": "def euros(cents):\n    return f'EUR {cents / 100:.2f}'\n",
    "till_money-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: till-money\nVersion: 1.0\n",
    "till_money-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "till_money-1.0.dist-info/RECORD": "",
}
PYTHON = Path(sys.executable).resolve()


@pytest.fixture
def index(tmp_path):
    """The address of a package index that has one package."""
    (folder := tmp_path / "index" / "till-money").mkdir(parents=True)
    with zipfile.ZipFile(folder / "till_money-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in WHEEL.items():
            wheel.writestr(name, text)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def finish(command):
    """Run a command to its end, however long a busy machine takes. Returns what it printed."""
    call = yield shell(command)
    if call.results[-1].startswith("Still running"):
        call = yield tool("job", id=int(call.results[-1].split()[4].rstrip(".")), action="wait")
    return call.results[-1]


def worker(index, write_follow_up, seen):
    seen["briefing"] = (yield).text
    pip = f"~/env/bin/pip install --disable-pip-version-check --index-url http://{index}/ -r requirements.txt"
    seen["install"] = yield from finish(f"{PYTHON} -m venv ~/env && {pip}")
    yield from finish("~/env/bin/python -B server.py &")
    seen["server"] = yield from finish("curl -s --retry 9 --retry-connrefused localhost:8123/150,200")
    seen["suite"] = (yield shell("~/env/bin/python -m unittest")).results[-1]
    write_follow_up()
    call = yield say("I'll wait for the tests.")
    while "Ran 2 tests" not in call.text:
        call = yield tool("report", status="waiting", summary="The tests are running.")
    seen["woken"] = call.text
    yield tool("edit_file", path="prices.py", old="cents[1:]", new="cents")
    seen["fixed"] = yield from finish("~/env/bin/python -m unittest -k total && git commit -qam 'Count the first item'")
    yield tool("publish", title="Count the first item", body="Fixes #1")
    yield tool("report", status="ready", summary="The total now counts the first item.")


@pytest.mark.slow
def test_worker_installs_serves_tests_hears_a_follow_up_and_publishes(stack, github, model, index):
    repository = github.create_repository("acme/widgets", PROJECT)
    stack.configure(github_tables(github) + model_table(model))
    stack.configure(f'sources.widgets.allowed_hosts = ["{index}"]')
    stack.start()
    github.webhook_url = f"{stack.url}/webhooks/github/main/"
    alice, seen = github.user("alice"), {}
    issue = repository.open_issue(alice, "The total is too low")
    steps = worker(index, lambda: issue.comment(alice, "Leave the rounding as it is."), seen)
    next(steps)
    model.script = lambda call: steps.send(call) if task_of(call) == "work" else ACCEPT

    issue.comment(alice, "@acme-agent please fix this")
    stack.until("the result", lambda: issue.comments[-1].user == github.agent)

    assert "start server.py first" in seen["briefing"]
    assert "Successfully installed till-money-1.0" in seen["install"]
    assert seen["server"].endswith("EUR 2.00")
    assert seen["suite"].startswith("Still running")
    assert all(words in seen["woken"] for words in ("FAILED (failures=1)", "Leave the rounding as it is."))
    assert "Exit code 0." in seen["fixed"]
    [ticket], [pull] = stack.list("tickets"), issue.repository.pulls
    assert (ticket["stage"], ticket["pull_request"], ticket["refused_hosts"]) == ("person/review", pull.html_url, [])
    assert "euros(sum(cents))" in issue.repository.read(pull.head, "prices.py")
    assert sum(comment.user == github.agent for comment in issue.comments) == 1
