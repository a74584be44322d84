"""Whole Tickets on Python projects, with nothing configured and the real pip, uv and Poetry."""

import re
import sys

import pytest
from uv import find_uv_bin

from executor.models import Setup
from tests.support.environment.projects import downloaded, executors_registry, made_by, origins, passes, set_up
from tests.support.environment.registry_servers import RegistryServer

pytestmark = pytest.mark.slow

TESTS = {
    "src/widgets/__init__.py": "",
    "tests/test_widgets.py": """
import unittest
import checker, pad, widgets

class Widgets(unittest.TestCase):
    def test_version(self):
        self.assertEqual(pad.VERSION, "1.0")
""",
}
UV_PROJECT = """
[project]
name = "widgets"
version = "1"
requires-python = ">=3.11"
dependencies = ["pad"]
[dependency-groups]
test = ["checker"]
"""
WITH_ADDED = UV_PROJECT.replace('["pad"]', '["pad", "added"]')
POETRY_PROJECT = """
[tool.poetry]
name = "widgets"
version = "1"
[tool.poetry.dependencies]
python = "^3.11"
pad = "^1.0"
[tool.poetry.group.test.dependencies]
checker = "*"
"""
POETRY_LOCK = "".join(f'[[package]]\nname = "{name}"\nversion = "1.0"\n' for name in ("pad", "checker"))
FLAT = {"widgets.py": "", "tests/test_widgets.py": TESTS["tests/test_widgets.py"]}


def stock(server):
    for name in ("pad", "checker", "added"):
        server.add_wheel(name)
    return server


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with executors_registry(tmp_path, monkeypatch) as server:
        yield stock(server)


def locked_by_uv(files, server, directory):
    command = [
        find_uv_bin(),
        "lock",
        "--no-config",
        "--python",
        sys.executable,
        "--default-index",
        f"{server.url}/simple/",
    ]
    return made_by(command, files, "uv.lock", directory)


def added(worker, project):
    """What git then shows as changed."""
    add = f"{project.add.replace('NAME', 'added')} && python -c 'import added' && echo ADDED"
    seen = worker.run(resume=True, add=add, changes="git diff")
    assert seen["add"].endswith("ADDED"), seen["add"]
    return seen["changes"]


def test_pip_project_runs_its_tests_and_takes_a_new_dependency(world, registry):
    files = {"requirements.txt": "pad==1.0\n", "requirements-dev.txt": "checker\n", "docs/requirements.txt": "sphinx\n"}
    worker, environment = set_up(world, FLAT | files)
    assert passes(worker, *environment.projects)
    assert added(worker, *environment.projects) == ""
    assert not [path for path in registry.paths if not re.search("pad|checker|added", path)]


def test_requirement_that_fails_loses_neither_the_others_nor_the_project(world, registry):
    pyproject = UV_PROJECT.replace('["checker"]', '["absent", "checker"]')
    worker, environment = set_up(world, TESTS | {"pyproject.toml": pyproject}, state=Setup.State.PARTIAL)
    [failure] = environment.failures
    assert "absent" in failure.output
    assert passes(worker, *environment.projects)


def test_uv_project_runs_its_tests_and_locks_a_new_dependency_at_the_registrys_address(world, registry, tmp_path):
    files = locked_by_uv(FLAT | {"pyproject.toml": UV_PROJECT}, registry, tmp_path)
    registry.add_wheel("pad", "1.1")
    worker, environment = set_up(world, files)
    assert passes(worker, *environment.projects)
    changes = added(worker, *environment.projects)
    assert f"{registry.url}/packages/added-1.0" in changes
    assert origins(changes) == {registry.url}
    assert "\n-source" not in changes


def test_mirror_serves_the_versions_that_uv_locked_at_another_registry(world, registry, tmp_path):
    with RegistryServer() as public:
        files = locked_by_uv(FLAT | {"pyproject.toml": UV_PROJECT}, stock(public), tmp_path)
    registry.add_wheel("pad", "1.1")
    worker, environment = set_up(world, files)
    assert passes(worker, *environment.projects)


def test_uv_project_whose_builder_is_not_to_be_had_still_runs_its_tests(world, registry, tmp_path):
    builder = '[build-system]\nrequires = ["absent"]\nbuild-backend = "absent"\n'
    files = locked_by_uv(TESTS | {"pyproject.toml": UV_PROJECT + builder}, registry, tmp_path)
    worker, environment = set_up(world, files, state=Setup.State.PARTIAL)
    assert passes(worker, *environment.projects)


def test_uv_project_for_a_python_that_the_machine_lacks_is_set_up_with_a_note(world, registry, tmp_path):
    files = locked_by_uv(FLAT | {"pyproject.toml": UV_PROJECT}, registry, tmp_path)
    files = {name: text.replace(">=3.11", ">=3.99") for name, text in files.items()} | {".python-version": "3.99"}
    worker, environment = set_up(world, files)
    assert "pyproject.toml asks for Python >=3.99" in world.worker_calls[0].text
    assert passes(worker, *environment.projects)


def test_later_commit_installs_only_what_it_adds(world, registry, tmp_path):
    set_up(world, locked_by_uv(FLAT | {"pyproject.toml": UV_PROJECT}, registry, tmp_path))
    later = locked_by_uv({"pyproject.toml": WITH_ADDED}, registry, tmp_path)
    registry.requests.clear()
    set_up(world, later)
    assert registry.paths == ["/packages/added-1.0-py3-none-any.whl"]


def test_requirement_that_a_later_commit_drops_is_gone(world, registry):
    set_up(world, {"requirements.txt": "pad\nadded\n"})
    worker, _ = set_up(world, {"requirements.txt": "pad\n"})
    assert worker.run(resume=True, installed="pip freeze") == {"installed": "pad==1.0"}


def test_what_an_outdated_lock_file_lacks_is_installed_too(world, registry, tmp_path):
    files = locked_by_uv(FLAT | {"pyproject.toml": UV_PROJECT}, registry, tmp_path)
    registry.add_wheel("pad", "1.1")
    worker, environment = set_up(world, files | {"pyproject.toml": WITH_ADDED, "widgets.py": "import added"})
    assert passes(worker, *environment.projects)


def test_uv_project_without_dependencies_downloads_nothing(world, registry, tmp_path):
    files = {"pyproject.toml": UV_PROJECT.partition("dependencies")[0]}
    set_up(world, locked_by_uv(files, registry, tmp_path))
    assert not registry.requests


def test_poetry_is_fetched_runs_the_tests_and_locks_a_new_dependency(world, registry):
    for wheel in downloaded("*.whl"):
        registry.add_python_file(wheel.name.partition("-")[0], wheel.name, wheel.read_bytes())
    source = f'[[tool.poetry.source]]\nname = "team"\nurl = "{registry.url}/simple/"\n'
    worker, environment = set_up(world, TESTS | {"pyproject.toml": POETRY_PROJECT + source})
    assert passes(worker, *environment.projects)
    assert "+added = " in added(worker, *environment.projects)
    assert origins(worker.run(resume=True, lock="cat poetry.lock")["lock"]) == {registry.url}


def test_mirror_serves_the_versions_that_poetry_locked(world, registry):
    registry.add_wheel("pad", "1.1")
    worker, environment = set_up(world, TESTS | {"pyproject.toml": POETRY_PROJECT, "poetry.lock": POETRY_LOCK})
    assert passes(worker, *environment.projects)


def test_broken_manifest_gives_a_note_and_the_ticket_goes_on(world, registry):
    set_up(world, {"pyproject.toml": "[project\n"}, state=Setup.State.NOTHING)
    assert "pyproject.toml is broken" in world.worker_calls[0].text
    assert world.ticket.status == "waiting"


@pytest.mark.parametrize("files", [{"web/package.json": "{"}, {"Pipfile": "[packages]\npad = '*'\n"}])
def test_project_that_was_not_set_up_makes_the_whole_partial(world, registry, files):
    set_up(world, files | {"api/requirements.txt": "pad\n"}, state=Setup.State.PARTIAL)
    assert "has installed some of the dependencies" in world.worker_calls[0].text
    assert next(iter(files)) in world.worker_calls[0].text
