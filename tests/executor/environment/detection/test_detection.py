"""Which projects a repository holds, and that nothing in its files breaks detection."""

import json
import subprocess
from pathlib import Path

import pytest

from executor.environment.detection import version_notes
from executor.setup_plan import Plan
from tests.support.environment.setup_plans import MIRRORS, PUBLIC, commands, machine, plan_of

PYTHON = '[project]\nname = "widgets"\nversion = "1"\n'
NODE = {"scripts": {"test": "jest"}}
POM = '<project xmlns="urn:pom"><modules><module>core</module></modules><properties>{}</properties></project>'
EACH = {
    "pyproject.toml": PYTHON,
    "package.json": '{"scripts": {"test": "jest"}}\n',
    "go.mod": "module example.com/widgets\n\ngo 1.20\n",
    "Cargo.toml": '[package]\nname = "widgets"\n',
    "pom.xml": f'<?xml version="1.0" encoding="UTF-8"?>\n{POM.format("")}\n',
}


def places(plan):
    return [(each.directory, each.manager) for each in plan.projects]


@pytest.mark.parametrize("files", [{"greet.sh": "echo hi"}, {"pyproject.toml": "[tool.ruff]\nline-length = 99"}])
def test_repository_without_a_project_has_an_empty_plan(tmp_path, files):
    assert plan_of(tmp_path, files) == Plan()


def test_projects_side_by_side_are_all_found(tmp_path):
    files = {"backend/requirements/base.txt": "flask", "frontend/package.json": NODE, "cmd/cli/go.mod": "module cli"}
    plan = plan_of(tmp_path, files)
    assert places(plan) == [("backend", "pip"), ("frontend", "npm"), ("cmd/cli", "Go")]
    assert plan.projects[1].path == ("/home/agent/repo/frontend/node_modules/.bin",)


def test_second_python_project_runs_its_tests_in_its_own_environment(tmp_path):
    first, second = plan_of(tmp_path, {"a/requirements.txt": "pytest", "b/requirements.txt": "pytest"}).projects
    assert first.tests == ("python -m pytest",)
    assert second.tests == ('export PATH=/home/agent/repo/b/.venv/bin:"$PATH"; python -m pytest',)


def test_examples_fixtures_and_vendored_code_are_no_projects(tmp_path):
    others = ("examples/one", "tests/fixtures/a", "docs", "vendor/b", ".github/actions/c", "node_modules/d", "a:b")
    plan = plan_of(tmp_path, {"package.json": NODE, **{f"{each}/package.json": NODE for each in others}})
    assert (places(plan), plan.notes) == ([(".", "npm")], ())


def test_note_names_the_manifests_where_none_was_a_project(tmp_path):
    plan = plan_of(tmp_path, {"examples/one/package.json": NODE})
    assert plan.notes == ("These directories have a manifest too, but were not set up: examples/one.",)


def test_projects_are_bounded_in_number_and_depth(tmp_path):
    plan = plan_of(tmp_path, {f"{name}/package.json": NODE for name in ("a/b/c/d", *"tuvwxyz")})
    assert [each.directory for each in plan.projects] == list("tuvwxy")
    assert plan.notes == ("These directories have a manifest too, but were not set up: z, a/b/c/d.",)


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": {"workspaces": ["packages/*"]}, "packages/a/package.json": NODE},
        {"package.json": {"workspaces": {"packages": ["./packages/**"]}}, "packages/a/b/package.json": NODE},
        {"package.json": {}, "pnpm-workspace.yaml": "packages:\n  - 'apps/*'", "apps/a/package.json": NODE},
        {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']", "libs/a/pyproject.toml": PYTHON},
        {"go.work": "go 1.20\nuse (\n\t./a // one\n)\n", "a/go.mod": "module a"},
        {"Cargo.toml": "[workspace]\nmembers = ['crates/*']", "crates/a/Cargo.toml": EACH["Cargo.toml"]},
        {"pom.xml": EACH["pom.xml"], "core/pom.xml": EACH["pom.xml"]},
    ],
)
def test_workspace_is_one_project(tmp_path, files):
    assert [each.directory for each in plan_of(tmp_path, files).projects] == ["."]


def test_directory_that_a_workspace_excludes_is_a_project_of_its_own(tmp_path):
    files = {"package.json": {"workspaces": ["apps/*", "!apps/old"]}, "apps/old/package.json": NODE}
    assert [each.directory for each in plan_of(tmp_path, files).projects] == [".", "apps/old"]


@pytest.mark.parametrize("name", EACH)
def test_byte_order_mark_and_carriage_returns_change_nothing(tmp_path, name):
    from_windows = ("\ufeff" + EACH[name].replace("\n", "\r\n")).encode()
    plan = plan_of(tmp_path, {name: from_windows})
    assert plan == plan_of(tmp_path, {name: EACH[name]})
    assert plan.projects[0].steps


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, b"\0\xff{[<") for name in EACH),
        *((name, Path("/etc/passwd")) for name in EACH),
        ("pyproject.toml", "project = 5"),
        ("pyproject.toml", "[project]\ndependencies = 'flask'"),
        pytest.param("pyproject.toml", "a = " + "[" * 5000, id="deep TOML"),
        ("package.json", "[]"),
        ("package.json", '{"scripts": "jest"}'),
        ("package.json", '{"scripts": {"test": "\\ud800"}}'),
        pytest.param("package.json", "[" * 5000, id="deep JSON"),
        ("Cargo.toml", "workspace = []"),
        ("pom.xml", "<settings/>"),
        ("setup.cfg", "no section"),
    ],
)
def test_broken_manifest_gives_a_note_and_the_other_projects_are_set_up(tmp_path, name, content):
    plan = plan_of(tmp_path, {f"broken/{name}": content, "fine/package.json": NODE})
    [note] = plan.notes
    assert note.startswith(f"broken/{name} is broken, so set-up could not use it.")
    assert [each.directory for each in plan.projects if each.steps] == ["fine"]
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


@pytest.mark.parametrize("value", ["[", "!!bool x", "!!int ''", "!!timestamp x"])
def test_broken_yaml_gives_a_note(tmp_path, value):
    plan = plan_of(tmp_path, {"package.json": NODE, "pnpm-workspace.yaml": f"packages: {value}"})
    assert any(note.startswith("pnpm-workspace.yaml is broken") for note in plan.notes)


@pytest.mark.parametrize(
    ("name", "toolchains", "tool"),
    [
        ("pyproject.toml", machine(pythons=()), "Python"),
        ("package.json", machine(node=None), "Node"),
        ("package.json", machine(npm=None), "npm"),
        ("go.mod", machine(go=None), "Go"),
        ("Cargo.toml", machine(rust=None), "Rust"),
        ("pom.xml", machine(java=None), "Java"),
        ("pom.xml", machine(maven=None), "Maven"),
    ],
)
def test_missing_toolchain_gives_a_note_and_no_steps(tmp_path, name, toolchains, tool):
    plan = plan_of(tmp_path, {name: EACH[name]}, toolchains)
    assert plan.notes[0].startswith(f"{name} needs {tool}, which is not installed")
    assert (plan.projects[0].steps, plan.projects[0].tests) == ((), ())


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({".python-version": "3.13.1\n"}, ".python-version asks for Python 3.13, but this machine has 3.11.7."),
        ({"pyproject.toml": f"{PYTHON}requires-python = '>= 3.12, <4'"}, "asks for Python >=3.12, <4, but"),
        ({".nvmrc": "v22.1.0\n"}, ".nvmrc asks for Node v22.1.0, but this machine has 20.11.0."),
        ({"package.json": {"engines": {"node": "^18 || >=22"}}}, "package.json asks for Node ^18||>=22, but"),
        ({"package.json": {"packageManager": "npm@11.0.0"}}, "asks for npm 11.0.0, but this machine has 10.2.4."),
        ({"go.mod": "module a\ngo 1.23"}, "go.mod asks for Go 1.23, but this machine has 1.21.5."),
        ({"rust-toolchain.toml": "[toolchain]\nchannel = 'nightly'"}, "asks for Rust nightly, but"),
        ({"Cargo.toml": "[package]\nrust-version = '1.80'"}, "asks for Rust 1.80, but this machine has 1.75.0."),
        ({"pom.xml": POM.format("<maven.compiler.release>21</maven.compiler.release>")}, "asks for Java 21, but"),
    ],
)
def test_other_version_gives_a_note_and_set_up_goes_on(tmp_path, files, note):
    plan = plan_of(tmp_path, EACH | files)
    [given] = plan.notes
    assert note in given
    assert all(each.steps for each in plan.projects)


@pytest.mark.parametrize(
    ("wanted", "is_met"),
    [
        *((each, True) for each in ("", "*", "lts/*", "20", "20.x", "^20.1", "~20.11", ">=18 <21", "18 - 20", "<=20")),
        *((each, True) for each in ("^18 || ^20", ">= 20.0.0-0", "~=20.1", "==20.*", "!=19.*,>=18")),
        *((each, False) for each in ("18", "^21", "~20.10", ">=22", "16 - 18", "<20", "^16 || ^18", "!=20.*", "^0.2")),
    ],
)
def test_ranges_are_read_as_their_package_managers_read_them(wanted, is_met):
    assert version_notes.meets("20.11.0", wanted) is is_met


def test_a_few_addresses_of_each_host_are_kept_without_credentials(tmp_path):
    addresses = [f"{PUBLIC}/p{each}/-/p{each}-1.0.0.tgz" for each in range(9)]
    addresses += ["https://files.example/a.tgz", "https://team:hunter2@private.example/a.tgz"]
    plan = plan_of(tmp_path, {"package.json": NODE, "package-lock.json": [{"resolved": each} for each in addresses]})
    assert plan.addresses == (*addresses[:3], "https://files.example/a.tgz")


def test_repositorys_words_become_neither_shell_nor_an_option(tmp_path):
    bad = ["$(touch owned)", "--index-url=https://a.example", "a @ https://a.example/a.whl\n--force"]
    pyproject = (
        f"{PYTHON}dependencies = {json.dumps(bad)}\n[dependency-groups]\n'-test' = ['pytest']\n'dev;id' = ['pytest']"
    )
    files = {
        "it's $HOME/pyproject.toml": pyproject,
        "it's $HOME/uv.lock": "",
        "-b/pyproject.toml": pyproject,
        "-b/-tests; id/test_it.py": "import unittest",
        "c'/package.json": {"packageManager": "pnpm@https://a.example/$(id)", **NODE},
        "d'/package.json": NODE,
        "d'/yarn.lock": '  resolved "https://a.example/|e id|/a/-/a-1.tgz"',
    }
    plan = plan_of(tmp_path, files, registries=MIRRORS)
    assert len(plan.projects) == 4
    assert not [
        each for each in ("a.example", "--force", "owned", "-test", ";id") if each in commands(plan) + str(plan.files)
    ]
    assert plan.projects[0].tests == ("python -m unittest discover -s './-tests; id'",)
    subprocess.run(["bash", "-n", "-c", commands(plan)], check=True)
