"""How a Python project's tests and linters are run."""

import posixpath
import re
from collections.abc import Set

from executor.environment.detection.detection_state import Folder
from executor.environment.detection.python.manifests import Manifests
from executor.environment.detection.shell import quoted

MOST_SAMPLED = 5
_TEST_FILE = re.compile(r"(?:.*/)?(?:test[^/]*|[^/]*_test)\.py")
_NOT_ITS_TESTS = re.compile(r"(?:^|/)(?:\.[^/]*|node_modules|site-packages|examples?|docs?|vendor|third_party)/")
_PYTEST_SECTIONS = {"pyproject.toml": "[tool.pytest", "setup.cfg": "[tool:pytest]", "tox.ini": "[pytest]"}


def test_files(folder: Folder) -> list[str]:
    return [name for name in folder.files if _TEST_FILE.fullmatch(name) and not _NOT_ITS_TESTS.search(name)]


def needs_pytest(folder: Folder) -> bool:
    """Whether the folder's tests are written for pytest, even if no manifest says so."""
    if not (files := test_files(folder)):
        return False
    if folder.has("pytest.ini", "conftest.py", "tests/conftest.py", "test/conftest.py"):
        return True
    if any(section in folder.text(name) for name, section in _PYTEST_SECTIONS.items()):
        return True
    sample = "\n".join(folder.text(name) for name in files[:MOST_SAMPLED])
    if re.search(r"(?m)^(?:import|from) pytest\b", sample):
        return True
    return bool(re.search(r"(?m)^(?:async )?def test|^class Test\w*:", sample)) and "TestCase" not in sample


def tests(folder: Folder, installed: Set[str]) -> tuple[str, ...]:
    is_django = folder.has("manage.py") and "django" in folder.text("manage.py")
    if is_django and "pytest-django" not in installed and not needs_pytest(folder):
        return ("python manage.py test",)
    if "pytest" in installed or any(name.startswith("pytest-") for name in installed):
        return ("python -m pytest",)
    if not (files := test_files(folder)):
        return ()
    # Discovery enters only packages, so a plain directory of tests has to be where it starts.
    start = posixpath.dirname(min(files, key=lambda name: name.count("/")))
    top = start.partition("/")[0]
    if not start or folder.has(f"{top}/__init__.py"):
        return ("python -m unittest",)
    start = top if top == "src" and folder.has(f"{start}/__init__.py") else start
    return (quoted("python", "-m", "unittest", "discover", "-s", start if start[0].isalnum() else f"./{start}"),)


def linters(manifests: Manifests, installed: Set[str]) -> tuple[str, ...]:
    """Returns the command of each linter that is installed, in a form that changes no file."""
    commands = {
        "ruff": "ruff check --no-fix .",
        "flake8": "git ls-files -z '*.py' | xargs -0r flake8 --",
        "black": "black --check .",
        "mypy": "mypy" if manifests.pyproject.tool.mypy.files else "",
    }
    return tuple(command for name, command in commands.items() if command and name in installed)
