"""What is installed for a Python project, by which manager, and how its tests are run."""

import pytest

from tests.support.environment.setup_plans import DEFAULTS, MIRROR, MIRRORS, PUBLIC, commands, listed, machine, plan_of

PROJECT = '[project]\nname = "widgets"\nversion = "1"\n'
POETRY = '[tool.poetry]\nname = "widgets"\n[tool.poetry.dependencies]\npython = "^3.9"\n'
PYTEST_STYLE, UNITTEST_STYLE = "def test_it():\n    pass\n", "import unittest\nclass It(unittest.TestCase): pass\n"


def uv_files(registry, *, version="1.0", more=""):
    return {
        "pyproject.toml": f"{PROJECT}dependencies = ['pad>=1']\n{more}",
        "uv.lock": f"[[package]]\nname = 'pad'\nversion = '{version}'\nsource.registry = '{registry}/simple'",
    }


@pytest.mark.parametrize(
    ("files", "manager"),
    [
        (uv_files(PUBLIC), "uv"),
        ({"pyproject.toml": f"{PROJECT}[tool.uv]"}, "uv"),
        ({"pyproject.toml": POETRY}, "Poetry"),
        ({"pyproject.toml": PROJECT, "poetry.lock": ""}, "Poetry"),
        ({"pyproject.toml": PROJECT}, "pip"),
        ({"setup.py": "setup()"}, "pip"),
        ({"setup.cfg": "[metadata]\nname = widgets"}, "pip"),
        ({"requirements-dev.txt": "pytest"}, "pip"),
    ],
)
def test_manager_follows_from_the_files(tmp_path, files, manager):
    [project] = plan_of(tmp_path, files).projects
    assert (project.manager, project.path) == (manager, ("/home/agent/repo/.venv/bin",))


def test_test_and_development_lists_are_installed_and_special_ones_are_not(tmp_path):
    pyproject = f"""{PROJECT}dependencies = ["pad"]
        [project.optional-dependencies]
        tests = ["pytest", "widgets[yaml,docs]"]
        yaml = ["pyyaml"]
        docs = ["sphinx"]
        all = ["torch"]
        [dependency-groups]
        dev = ["ruff", {{ include-group = "shared" }}]
        shared = ["freezegun", {{ include-group = "dev" }}]
        test-gpu = ["cupy"]
    """
    files = {"requirements/test.txt": "-r ../more.txt", "more.txt": "mock  # why", "requirements-docs.txt": "furo"}
    plan = plan_of(tmp_path, {"pyproject.toml": pyproject, **files})
    assert listed(plan) == {"pad", "pytest", "pyyaml", "ruff", "freezegun", "mock"}
    assert [step.required for step in plan.projects[0].steps] == [True] + [False] * 5
    assert plan.projects[0].linters == ("ruff check --no-fix .",)


@pytest.mark.parametrize(
    "files",
    [
        {"requirements/base.txt": "pad", "requirements/local.txt": "mock", "requirements/production.txt": "gunicorn"},
        {"pyproject.toml": "project = {name = 'a', dependencies = ['pad']}\ntool.pdm.dev-dependencies.test = ['mock']"},
    ],
)
def test_local_requirements_and_pdms_groups_are_for_development(tmp_path, files):
    assert listed(plan_of(tmp_path, files)) == {"pad", "mock"}


@pytest.mark.parametrize(
    ("files", "installed"),
    [
        ({}, set()),
        ({".github/workflows/ci.yml": "run: uv sync --all-extras"}, {"pyyaml", "boto3"}),
        ({"Makefile": "install:\n\tpip install -e '.[aws,docs]'"}, {"boto3"}),
        ({"tox.ini": "[testenv]\nextras = yaml"}, {"pyyaml"}),
    ],
)
def test_extras_that_the_projects_own_ci_installs_are_installed_unless_heavy(tmp_path, files, installed):
    extras = "optional-dependencies = { yaml = ['pyyaml'], aws = ['boto3'], docs = ['sphinx'], ml = ['torch'] }"
    assert listed(plan_of(tmp_path, {"pyproject.toml": PROJECT + extras, **files})) == installed


def test_changed_dependency_changes_a_file_and_no_command(tmp_path):
    before, after = (
        plan_of(tmp_path, {"pyproject.toml": f"{PROJECT}dependencies = {each}"}) for each in (["a"], ["b"])
    )
    assert commands(before) == commands(after)
    assert before.files != after.files


def test_extras_of_setup_py_are_guessed_without_running_it(tmp_path):
    plan = plan_of(tmp_path, {"setup.py": "setup(extras_require={'docs': DOCS, 'testing': read('t.txt')})"})
    assert "-e '.[testing]'" in commands(plan)


@pytest.mark.parametrize(
    ("files", "test", "installed"),
    [
        ({"tests/test_it.py": PYTEST_STYLE}, "python -m pytest", {"pytest"}),
        ({"tox.ini": "[testenv]\ndeps =\n  pytest\n  mock\n  py27: six"}, "python -m pytest", {"pytest", "mock"}),
        ({"requirements-ci.txt": "pytest<9"}, "python -m pytest", {"pytest<9"}),
        ({"test_it.py": UNITTEST_STYLE}, "python -m unittest", set()),
        ({"tests/test_it.py": UNITTEST_STYLE, "tests/__init__.py": ""}, "python -m unittest", set()),
        ({"tests/test_it.py": UNITTEST_STYLE}, "python -m unittest discover -s tests", set()),
        ({"manage.py": "import django", "shop/tests.py": UNITTEST_STYLE}, "python manage.py test", set()),
    ],
)
def test_pytest_is_installed_only_for_tests_that_need_it(tmp_path, files, test, installed):
    plan = plan_of(tmp_path, {"requirements.txt": "", **files})
    assert (plan.projects[0].tests, listed(plan)) == ((test,), installed)


def test_requirements_are_installed_beside_a_broken_pyproject(tmp_path):
    plan = plan_of(tmp_path, {"pyproject.toml": "[project", "requirements.txt": "pad"})
    assert "pip install -r ./requirements.txt" in commands(plan)
    assert "-e ." not in commands(plan)


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"pyproject.toml": PROJECT}, "3.11.7"),
        ({"pyproject.toml": f"{PROJECT}requires-python = '>=3.12'"}, "3.12.1"),
        ({"pyproject.toml": POETRY.replace("^3.9", "~3.9")}, "3.9.18"),
        ({"api/pyproject.toml": PROJECT, ".python-version": "3.13"}, "3.13.0"),
    ],
)
def test_python_is_chosen_among_the_machines(tmp_path, files, chosen):
    plan = plan_of(tmp_path, files, machine(pythons=("3.11.7", "3.13.0", "3.12.1", "3.9.18")))
    assert f"/opt/python{chosen}/bin/python3" in commands(plan)
    assert not plan.notes


@pytest.mark.parametrize(
    ("files", "registries", "syncs"),
    [
        (uv_files(PUBLIC), DEFAULTS, True),
        (uv_files(MIRROR), MIRRORS, True),
        (uv_files(PUBLIC, more=f"[[tool.uv.index]]\nurl = '{PUBLIC}/simple/'"), MIRRORS, True),
        (uv_files(PUBLIC), MIRRORS, False),
    ],
)
def test_uv_exports_its_lock_file_only_where_a_mirror_takes_the_registrys_place(tmp_path, files, registries, syncs):
    assert ("uv sync --frozen" in commands(plan_of(tmp_path, files, registries=registries))) is syncs


def test_lock_file_that_is_out_of_date_is_noted_and_resolved_again(tmp_path):
    plan = plan_of(tmp_path, uv_files(PUBLIC, version="0.9"))
    assert plan.notes[0].startswith("uv.lock is out of date")
    assert "--frozen" not in commands(plan)


def test_poetry_is_fetched_only_where_the_machine_has_none(tmp_path):
    assert "uv tool install" in commands(plan_of(tmp_path, {"pyproject.toml": POETRY}))
    assert "uv tool install" not in commands(plan_of(tmp_path, {"pyproject.toml": POETRY}, machine(poetry="2.1.0")))


def test_poetrys_dependencies_become_standard_requirements_for_a_mirror(tmp_path):
    pyproject = f"""{POETRY}
        pad = "^0.2.1"
        heavy = {{ version = "*", optional = true }}
        old = {{ version = "~1.4", python = "<3.10", extras = ["fast"] }}
        near = {{ path = "libs/near" }}
        [tool.poetry.group.test.dependencies]
        pytest = "8.1.0"
        [tool.poetry.group.docs.dependencies]
        sphinx = "*"
    """
    locked = {"pad": "0.2.5", "near": "1", "pytest": "8.1.0"}
    lock = "".join(f"[[package]]\nname = '{name}'\nversion = '{version}'\n" for name, version in locked.items())
    plan = plan_of(tmp_path, {"pyproject.toml": pyproject, "poetry.lock": lock}, registries=MIRRORS)
    assert listed(plan) == {
        *("pad<0.3,>=0.2.1", 'old[fast]<1.5,>=1.4; python_full_version < "3.10"', "pytest==8.1.0.*"),
        *("near @ file:///home/agent/repo/libs/near", "pad==0.2.5", "near==1", "pytest==8.1.0"),
    }
