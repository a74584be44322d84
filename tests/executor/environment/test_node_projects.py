"""Whole Tickets on Node projects, with nothing configured and the real npm, pnpm and Yarn."""

import json
import tarfile

import pytest

from executor.models import Setup
from tests.support.environment.projects import downloaded, executors_registry, made_by, origins, passes, set_up
from tests.support.environment.registry_servers import RegistryServer
from tests.support.world import configure

pytestmark = pytest.mark.slow

TEST = "require('node:assert').equal(require('pad'), '1.0.0');\n"
# The tarball of each manager, its program in there, and its lock file.
MANAGERS = {
    "pnpm": ("pnpm-*.tgz", "bin/pnpm.cjs", "pnpm-lock.yaml"),
    "yarn": ("yarn-*.tgz", "bin/yarn.js", "yarn.lock"),
    "berry": ("yarnpkg-cli-dist-*.tgz", "bin/yarn.js", "yarn.lock"),
}


def project(**manifest):
    usual = {"name": "widgets", "scripts": {"test": "node --test"}, "dependencies": {"pad": "^1.0.0"}}
    return {"package.json": json.dumps(usual | manifest, indent=2) + "\n", "pad.test.js": TEST}


def stock(server):
    for name in ("pad", "added"):
        server.add_npm_package(name)
    return server


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with executors_registry(tmp_path, monkeypatch) as server:
        yield stock(server)


def locked_by_npm(files, directory):
    command = ["npm", "install", "--package-lock-only", "--no-audit", "--no-update-notifier"]
    return made_by([*command, "--omit-lockfile-registry-resolved=false"], files, "package-lock.json", directory)


def locked_by(manager, files, server, registry, directory):
    """The files as that manager locks them at `server`. From now on `registry` has the manager itself."""
    pattern, program, lock = MANAGERS[manager]
    with tarfile.open(*downloaded(pattern)) as tarball:
        tarball.extractall(directory, filter="data")
    package = directory / "package"
    manifest = json.loads((package / "package.json").read_text())
    contents = {str(file.relative_to(package)): file.read_bytes() for file in package.rglob("*") if file.is_file()}
    registry.add_npm_package(manifest["name"], manifest["version"], contents, bin=manifest["bin"])
    variables = {"npm_config_registry": server.url, "npm_config_update_notifier": "false", "CI": ""}
    if manager == "berry":
        variables |= {"YARN_NPM_REGISTRY_SERVER": server.url, "YARN_ENABLE_TELEMETRY": "0"}
    if manager == "yarn":
        variables |= {"YARN_REGISTRY": server.url, "YARN_DISABLE_SELF_UPDATE_CHECK": "true"}
    return made_by(["node", package / program, "install"], files, lock, directory, **variables)


def added(worker, found):
    """What git then shows as changed."""
    seen = worker.run(resume=True, add=f"{found.add.replace('NAME', 'added')} && echo ADDED", changes="git diff")
    assert seen["add"].endswith("ADDED"), seen["add"]
    return seen["changes"]


def test_npm_project_runs_its_tests_and_locks_a_new_dependency_at_the_registrys_address(world, registry, tmp_path):
    files = locked_by_npm(project(), tmp_path)
    registry.add_npm_package("pad", "1.1.0")
    worker, environment = set_up(world, files)
    assert passes(worker, *environment.projects)
    changes = added(worker, *environment.projects)
    assert f"{registry.url}/added/-/added-1.0.0.tgz" in changes
    assert origins(changes) == {registry.url}


def test_projects_tools_are_on_the_path_and_no_lock_file_appears(world, registry):
    registry.add_npm_package("tool", files={"cli.js": "#!/usr/bin/env node\nconsole.log('hi')"}, bin={"tool": "cli.js"})
    worker, environment = set_up(world, project(devDependencies={"tool": "*"}))
    added(worker, *environment.projects)
    assert worker.run(resume=True, tool="tool", locks="ls | grep lock") == {"tool": "hi", "locks": ""}


def test_lock_file_that_is_out_of_date_keeps_the_versions_that_it_has(world, registry, tmp_path):
    files = locked_by_npm(project(), tmp_path) | project(devDependencies={"added": "*"})
    registry.add_npm_package("pad", "1.1.0")
    worker, environment = set_up(world, files | {"added.test.js": "require('added');"})
    assert passes(worker, *environment.projects)


def test_install_script_that_fails_does_not_lose_the_packages(world, registry):
    registry.add_npm_package("browser", scripts={"postinstall": "echo cannot download && exit 1"})
    worker, environment = set_up(world, project(devDependencies={"browser": "*"}), state=Setup.State.PARTIAL)
    assert environment.failures[0].output.endswith("installed without their install scripts.")
    assert passes(worker, *environment.projects)


@pytest.mark.parametrize("manager", MANAGERS)
def test_manager_is_fetched_runs_the_tests_and_locks_a_new_dependency(world, registry, tmp_path, manager):
    files = locked_by(manager, project(), registry, registry, tmp_path)
    registry.add_npm_package("pad", "1.1.0")
    worker, environment = set_up(world, files)
    assert passes(worker, *environment.projects)
    changes = added(worker, *environment.projects)
    assert MANAGERS[manager][2] in changes
    assert origins(changes) <= {registry.url}


def test_yarn_runs_though_the_projects_settings_name_a_token_that_is_not_set(world, registry, tmp_path):
    files = locked_by("yarn", project(), registry, registry, tmp_path)
    worker, environment = set_up(world, files | {".npmrc": f"//{registry.address}/:_authToken=${{NPM_TOKEN}}\n"})
    assert passes(worker, *environment.projects)


def test_mirror_serves_the_versions_that_yarn_locked_at_another_registry(world, registry, tmp_path):
    with RegistryServer() as public:
        files = locked_by("yarn", project(), stock(public), registry, tmp_path)
    registry.add_npm_package("pad", "1.1.0")
    worker, environment = set_up(world, files)
    assert passes(worker, *environment.projects)
    assert origins(worker.run(resume=True, lock="cat yarn.lock")["lock"]) == {public.url}


def test_workspace_and_a_python_project_beside_it_both_run_their_tests(world, registry):
    registry.add_wheel("pad")
    files = {f"web/packages/one/{name}": text for name, text in project().items()}
    files["web/package.json"] = json.dumps({"workspaces": ["packages/*"]})
    files |= {"api/requirements.txt": "pad\n", "api/test_it.py": "import pad\nfrom unittest import TestCase\n"}
    files["api/test_it.py"] += "class It(TestCase):\n    def test_it(self): pass\n"
    worker, environment = set_up(world, files)
    assert [passes(worker, each) for each in environment.projects] == [True, True]


def test_missing_toolchain_gives_a_note_and_the_ticket_goes_on(world, registry, tmp_path):
    (node := tmp_path / "tools" / "node").parent.mkdir()
    node.write_text("#!/bin/sh\nexit 127\n")
    node.chmod(0o755)
    configure(f'sources.widgets.path = ["{node.parent}"]')
    set_up(world, project(), state=Setup.State.NOTHING)
    assert "package.json needs Node, which is not installed" in world.worker_calls[0].text
    assert world.ticket.status == "waiting"
