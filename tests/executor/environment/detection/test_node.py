"""Which manager a Node project gets, and which of its scripts are its tests and linters."""

import pytest

from tests.support.environment.setup_plans import DEFAULTS, MIRROR, MIRRORS, PUBLIC, commands, listed, machine, plan_of

BERRY_LOCK = "__metadata:\n  version: 6\n"


@pytest.mark.parametrize(
    ("declared", "files", "manager", "fetched"),
    [
        ("", {}, "npm", None),
        ("", {"package-lock.json": {}}, "npm", None),
        ("", {"pnpm-lock.yaml": "lockfileVersion: '9.0'"}, "pnpm", "pnpm@10"),
        ("", {"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm", "pnpm@8"),
        ("pnpm@9.1.0+sha512.abc", {"package-lock.json": {}}, "pnpm", "pnpm@9.1.0"),
        ("pnpm@11.0.0", {}, "pnpm", "pnpm@10"),
        ("", {"yarn.lock": "# yarn lockfile v1"}, "Yarn", "yarn@1"),
        ("", {"yarn.lock": BERRY_LOCK}, "Yarn", "@yarnpkg/cli-dist@3"),
        ("yarn@4.4.1", {}, "Yarn", "@yarnpkg/cli-dist@4.4.1"),
        ("yarn@4.4.1", {".yarnrc.yml": "yarnPath: .yarn/releases/yarn.cjs"}, "Yarn", "yarn@1"),
    ],
)
def test_manager_follows_from_the_manifest_or_else_the_lock_file(tmp_path, declared, files, manager, fetched):
    [project] = plan_of(tmp_path, {"package.json": {"packageManager": declared}, **files}).projects
    assert project.manager == manager
    assert [step.command.split()[-1] for step in project.steps[:-1]] == ([fetched] if fetched else [])


@pytest.mark.parametrize(("version", "is_fetched"), [("9.15.0", False), ("8.15.0", True)])
def test_machines_own_pnpm_serves_if_its_major_version_fits(tmp_path, version, is_fetched):
    plan = plan_of(tmp_path, {"package.json": {"packageManager": "pnpm@9.1.0"}}, machine(pnpm=version))
    assert ("npm install --global" in commands(plan)) is is_fetched


def test_projects_side_by_side_each_get_their_own_release(tmp_path):
    files = {f"{major}/package.json": {"packageManager": f"pnpm@{major}", "scripts": {"test": "tap"}} for major in "89"}
    first, second = plan_of(tmp_path, files).projects
    assert first.tests == ("pnpm test",)
    assert second.tests == ('export PATH=/home/agent/.local/share/pnpm-9/bin:"$PATH"; pnpm test',)


@pytest.mark.parametrize(
    ("scripts", "tests"),
    [
        ({"test": "mocha", "//": ["a comment"]}, ["npm test"]),
        ({"test": "vitest"}, ["CI=true npm test"]),
        ({"test": "react-scripts test"}, ["CI=true npm test"]),
        ({"test": "ng test"}, ["npm test -- --watch=false"]),
        ({"test": "jest --watchAll=false"}, ["npm test"]),
        ({"test": "jest --watch", "test:ci": "jest"}, ["npm run test:ci"]),
        ({"test": "jest --watchAll"}, ["npx --no -- jest"]),
        ({"test": "npm run lint && npm run unit", "lint": "eslint --fix .", "unit": "tap"}, ["npm run unit"]),
        ({"pretest": "prettier --write .", "test": "mocha"}, ["npx --no -- mocha"]),
        ({"test": 'echo "Error: no test specified" && exit 1'}, []),
    ],
)
def test_test_command_neither_watches_nor_changes_files(tmp_path, scripts, tests):
    assert list(plan_of(tmp_path, {"package.json": {"scripts": scripts}}).projects[0].tests) == tests


def test_nodes_own_runner_serves_where_no_script_does(tmp_path):
    assert plan_of(tmp_path, {"package.json": {}, "pad.test.js": ""}).projects[0].tests == ("node --test",)


def test_workspace_without_a_test_script_runs_its_members(tmp_path):
    [project] = plan_of(tmp_path, {"package.json": {"workspaces": ["packages/*"]}}).projects
    assert project.tests == ("CI=true npm test --workspaces --if-present",)


def test_linter_that_rewrites_files_is_left_out(tmp_path):
    [project] = plan_of(
        tmp_path, {"package.json": {"scripts": {"lint": "eslint --fix .", "typecheck": "tsc"}}}
    ).projects
    assert project.linters == ("npm run typecheck",)


def test_yarns_addresses_go_to_the_mirror_but_for_a_scopes_own_registry(tmp_path):
    addresses = (f"{PUBLIC}/@a/pad/-/pad-1.tgz", f"{MIRROR}/npm/b/-/b-1.tgz", "https://own.example/@c/d/-/d-1.tgz")
    files = {"package.json": {}, ".npmrc": "@c:registry=https://own.example/"}
    files["yarn.lock"] = "".join(f'  resolved "{each}"\n' for each in addresses)
    replacement = f's|resolved "https://public[.]example/|resolved "{MIRROR}/npm/|'
    assert listed(plan_of(tmp_path, files, registries=MIRRORS)) == {replacement}
    assert not listed(plan_of(tmp_path, files, registries=DEFAULTS))
