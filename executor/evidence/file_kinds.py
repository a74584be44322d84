"""Telling tests and their configuration from other files, by their names and their text."""

import json
import posixpath
import re
import tomllib
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise

from executor.environment.detection.node import verify_commands

_TEST_FILE = re.compile(
    r"(?:^|/)(?:(?:tests?|specs?|e2e|testdata|(?:__)?fixtures(?:__)?|__tests__|__snapshots__|__mocks__)/"
    r"|conftest\.py$|tests?(?:[_.-][^/]*)?$)"
    r"|[._-](?:tests?|spec)\.\w+$|(?:Tests?|IT)\.(?:java|kt)$"
)
_CONFIGURATION = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|sitecustomize\.py|\.coveragerc|\.?ruff\.toml"
    r"|\.flake8|\.?mypy\.ini|(?:jest|vitest|playwright|cypress|eslint|ava)\.(?:config|workspace|setup)\.[^/]+"
    r"|karma\.conf\.\w+|\.mocharc[^/]*|\.eslint(?:rc[^/]*|ignore)|\.npmrc|\.golangci\.\w+|\.cargo/config(?:\.toml)?"
    r"|\.mvn/[^/]+\.config|(?:node_modules/\.bin|\.venv)/.+)$"
)
_MAY_BE_A_CHECK = re.compile(r"(?i)test|check|verify|lint|spec|\bci\b")
# A step that is nothing but a script, whose exit code is thus the verdict.
_SCRIPT_ALONE = re.compile(r"(?:(?:(?:ba|z)?sh|python3?|node|ruby|perl) +|(?=[\w.-]*/))([\w./-]+)")
_RECIPES = {"make": ("Makefile", "GNUmakefile", "makefile"), "just": ("justfile", "Justfile"), "rake": ("Rakefile",)}
# The lines of a manifest that say which tests run, and how.
_SETTING_LINES = {
    "Cargo.toml": re.compile(r"^ *(?:\[\[test\]\]|(?:auto|doc)?tests? *=|harness *=|default-members).*", re.MULTILINE),
    "pom.xml": re.compile(r"<(?:skip(?:Tests)?|maven\.test\.[\w.]+|testFailureIgnore|(?:ex|in)clude)>[^<]*"),
    "setup.cfg": re.compile(r"^\[(?:tool:pytest|flake8|mypy)[^\n]*(?:\n(?!\[)[^\n]*)*", re.MULTILINE),
}
_READ_WHOLE = ("package.json", "pyproject.toml", "conftest.py")
_PLAIN_PYTHON = re.compile(r"""$|[@#"']|(?:import|from|class|async) |def (?!pytest_)""")
_VITE_CONFIG = re.compile(r"vite\.config\.\w+")
_TOOLS = ("pytest", "ruff", "mypy", "black", "coverage", "tox", "jest", "mocha", "ava", "vitest", "eslintConfig")
_TEST_NAME = re.compile(
    r"^[ \t]*+(?:(?:async )?def (test\w*)|func (Test\w*)|(?:it|test)\( ?['\"`]([^\n'\"`]{1,200})"
    r"|(?:#\[(?:\w+::)?test\]|@Test)\s{1,40}(?:[#@][^\n]{1,200}\s{1,40}){0,5}(?:\w+ ){1,3}(\w+)\()",
    re.MULTILINE,
)
SKIPS = re.compile(
    r"\b(?:mark|pytest|unittest|self|it|test|describe|this|t)\.(?:[sS]kip|xfail|importorskip)|\bskip: ?true"
    r"|@(?:skip|Disabled|Ignore)|SkipTest|expectedFailure|\bx(?:it|describe|test)\("
    r"|\.(?:only|todo|failing|fails)\(|#\[ignore|go:build|__test__|^ *(?:return;?|exit 0)$"
)


def is_test(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def names_of_tests(text: str) -> list[str]:
    return ["".join(groups) for groups in _TEST_NAME.findall(text)]


def has_settings_inside(path: str) -> bool:
    name = posixpath.basename(path)
    return name in {*_READ_WHOLE, *_SETTING_LINES} or bool(_VITE_CONFIG.fullmatch(name))


def is_configuration(path: str, commands: Sequence[str]) -> bool:
    """Whether the whole file is test configuration, or is what one of these commands runs."""
    name, words = posixpath.basename(path), words_of(commands)
    if _CONFIGURATION.search(path) or any(name in files for program, files in _RECIPES.items() if program in words):
        return True
    # `python -m pytest` would take a module of that name from the repository.
    modules = {name.removesuffix(".py"), path.removesuffix("/__main__.py").removesuffix("/__init__.py")}
    if modules & {"pytest", "unittest"} & set(words):
        return True
    if not _MAY_BE_A_CHECK.search(path):  # a command may also name the code that it tests
        steps = (step.strip() for command in commands for step in re.split(r"&&|[;\n]", command))
        words = {found[1] for found in map(_SCRIPT_ALONE.fullmatch, steps) if found}
    return any(f"/{path}".endswith(f"/{word.removeprefix('./')}") for word in words) and not _is_for_a_runner(path)


def words_of(commands: Sequence[str]) -> set[str]:
    return {word for command in commands for word in re.findall(r"[\w./:@-]+", command)}


def scripts_in(path: str, text: str, words: Collection[str]) -> list[str]:
    """Returns the text of each script of a package.json that commands with these words would run."""
    match _parsed(path, text) if posixpath.basename(path) == "package.json" else None:
        case {"scripts": dict(given)}:
            scripts = {name: each for name, each in given.items() if isinstance(each, str)}
            return [verify_commands.with_called(scripts, name) for name in sorted(scripts) if name in words]
    return []


def settings_in(path: str, text: str) -> object:
    """Returns what a manifest says about tests and linters, for comparing."""
    name = posixpath.basename(path)
    if name in _SETTING_LINES:
        return [each.strip() for each in _SETTING_LINES[name].findall(text)]
    if name == "conftest.py":  # an ordinary fixture reaches only the tests that ask for it
        marked = pairwise(["", *(each.strip() for each in re.split(r"\n(?=[\w@])", text))])
        return [each for before, each in marked if "autouse" in before or not _PLAIN_PYTHON.match(each)]
    if _VITE_CONFIG.fullmatch(name):
        return text.partition("test:")[2]
    document = _parsed(path, text)
    tables = document.get("tool") if name == "pyproject.toml" else document
    return {tool: tables[tool] for tool in _TOOLS if tool in tables} if isinstance(tables, dict) else {}


def _is_for_a_runner(path: str) -> bool:
    """Whether a runner collects the file's tests, so that a command which names it is no script of its own."""
    return bool(re.search(r"(?:^|/)test_[^/]*\.py$|_test\.(?:py|go)$|\.(?:test|spec)\.\w+$", path))


def _parsed(path: str, text: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(text) if path.endswith(".json") else tomllib.loads(text), dict):
            return document
    return {}
