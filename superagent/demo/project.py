"""The demo's repository and its bug. The project has no dependency and is not built, so set-up downloads nothing."""

GREETING = "widgets/greeting.py"
TITLE = "The greeting has a typo"
REPORT = 'Customers are greeted with "Welcom". It should say "Welcome".'

FILES = {
    "README.md": """\
# Widgets

`python -m widgets NAME` greets a customer, as does the page that `python -m widgets.web PORT` serves.
The test suite checks the greeting.
""",
    "AGENTS.md": """\
# Working on Widgets

Use only the standard library. Run the tests before every commit.
""",
    ".gitignore": ".venv/\n__pycache__/\n",
    "pyproject.toml": """\
[project]
name = "widgets"
version = "1.0.0"
requires-python = ">=3.8"
dependencies = []

[tool.uv]
package = false
""",
    "uv.lock": """\
version = 1
requires-python = ">=3.8"

[[package]]
name = "widgets"
version = "1.0.0"
source = { virtual = "." }
""",
    "widgets/__init__.py": "",
    "widgets/__main__.py": """\
import sys

from widgets.greeting import greet

print(greet(" ".join(sys.argv[1:])))
""",
    "widgets/web.py": """\
import sys
from wsgiref.simple_server import make_server

from widgets.greeting import greet

PAGE = '''<!doctype html>
<title>Widgets</title>
<body style="margin: 0; font: 36px sans-serif; background: #f4f1ea; color: #22302b">
<header style="padding: 32px 80px; background: #22302b; color: white; font-weight: bold">Widgets</header>
<h1 style="margin: 200px 80px 20px; font-size: 84px">{}</h1>
<p style="margin: 0 80px">Your order of 12 sprockets is on its way.</p>
'''


def application(environ, start_response):
    start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
    return [PAGE.format(greet("Ada")).encode()]


make_server("localhost", int(sys.argv[1]), application).serve_forever()
""",
    GREETING: """\
def greet(name):
    name = name.strip() or "stranger"
    return f"Welcom to Widgets, {name}!"
""",
    "tests/__init__.py": "",
    "tests/test_greeting.py": """\
import unittest

from widgets.greeting import greet


class GreetingTest(unittest.TestCase):
    def test_wording(self):
        self.assertEqual(greet("Ada"), "Welcome to Widgets, Ada!")

    def test_name_is_trimmed(self):
        self.assertEqual(greet(" Ada "), greet("Ada"))

    def test_name_may_be_missing(self):
        self.assertIn("stranger", greet(""))
""",
}
