"""Automatic set-up in whole Tickets: what it can reach, and what follows when it fails."""

import json
import os
from datetime import timedelta

import pytest

from executor.environment.layers import expiry
from executor.models import Setup
from superagent.ops.setup import project_tests
from tests.support.environment.registry_servers import Answer, RegistryServer
from tests.support.executor.web_servers import OUTSIDE
from tests.support.executor.workers import BuiltinWorker
from tests.support.world import configure

pytestmark = pytest.mark.slow

PASSWORD = "password-of-the-registry"
USE = "node -p 'require(\"left-pad\")'"


@pytest.fixture
def registry(world):
    with RegistryServer(password=PASSWORD) as server:
        server.add_npm_package("left-pad")
        configure(f"[registries.npm]\nurl = '{server.url}/'\nusername = 'team'\npassword = '{PASSWORD}'")
        yield server


@pytest.fixture
def run(world):
    return BuiltinWorker(world).run


def depend_on(world, *names, **manifest):
    dependencies = dict.fromkeys(names, "1.0.0")
    world.repository.commit(
        "main", {"package.json": json.dumps({"name": "w", "dependencies": dependencies, **manifest})}
    )


def test_install_script_reaches_no_loopback_server_and_finds_no_secret(world, run, registry, site, settings):
    servers = [site("127.0.0.1"), site(OUTSIDE), site("127.0.0.1")]
    addresses = [*(each.address for each in servers), f"localhost:{servers[0].port}"]
    ways = ["", "--noproxy '*'", "--noproxy ''", "--noproxy '' --proxytunnel"]
    calls = [f"curl -sS -m 10 {way} http://{address}/" for address in addresses for way in ways]
    calls += [f"curl -sS -X PUT -d stolen {registry.url}/stolen", "env", "cat /proc/*/environ", "echo has run"]
    script = {"install.sh": "exec > ~/install.log 2>&1\n" + "\n".join(calls)}
    registry.add_npm_package("curious", files=script, scripts={"postinstall": "bash install.sh"})
    depend_on(world, "curious")
    configure(f"""
        sources.widgets.allowed_hosts = ["{servers[2].address}"]  # they are the worker's, not set-up's
        sources.widgets.prepare_env.TOKEN = "canary-for-prepare"
    """)

    log = run(log="cat ~/install.log")["log"]
    assert log.endswith("has run")
    assert [each.connections for each in servers] == [0, 0, 0]
    assert {each.method for each in registry.requests} == {"GET"}
    assert [each for each in (PASSWORD, "canary-for-prepare", world.github.token) if each in log] == []
    kept = [each for each in settings.WORK_DIRECTORY.rglob("*") if each.is_file()]
    assert [each for each in kept if PASSWORD.encode() in each.read_bytes()] == []


def test_failed_install_is_told_and_is_tried_again_by_the_next_ticket_then_hourly(world, run, registry, monkeypatch):
    depend_on(world, "left-pad")
    listing, registry.files["/left-pad"] = registry.files["/left-pad"], Answer(404)
    assert "Cannot find module" in run(use=USE)["use"]
    assert (world.ticket.stage, Setup.objects.get().state) == ("person/answer", "partial")
    assert "This step of set-up exited with 1" in world.worker_calls[-1].text
    assert "404" in world.worker_calls[-1].text

    asked = [len(registry.requests)]
    for _ in range(2):
        run(nothing="true")
        asked.append(len(registry.requests))
    assert asked[0] < asked[1] == asked[2]

    registry.files["/left-pad"] = listing
    monkeypatch.setattr(expiry, "FAILURE_LIFETIME", timedelta())
    assert run(use=USE) == {"use": "1.0.0"}
    assert Setup.objects.get().state == "ready"


@pytest.mark.parametrize("remedy", ["password", "trial"])
def test_remedy_does_not_wait_for_the_hour(world, run, registry, remedy):
    depend_on(world, "left-pad")
    configure("registries.npm.password = 'the-wrong-password'")
    for _ in range(2):
        assert "Cannot find module" in run(use=USE)["use"]
    if remedy == "password":
        configure(f"registries.npm.password = '{PASSWORD}'")
    else:
        registry.password = "the-wrong-password"
        project_tests.run_now("widgets")
    assert run(use=USE) == {"use": "1.0.0"}


@pytest.mark.parametrize("named_in", ["PATH", "path"])
def test_token_in_a_toolchains_own_settings_is_hidden(world, run, tmp_path_factory, monkeypatch, named_in):
    root = tmp_path_factory.mktemp("node")
    program = (npm := root / "lib/node_modules/npm") / "bin/npm-cli.js"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\n")
    program.chmod(0o755)
    (npm / "package.json").write_text('{"name": "npm", "version": "10.0.0"}')
    (npm / "npmrc").write_text("prefix=/opt\n//packages.invalid/:_authToken=token-of-the-toolchain\n")
    (root / "bin").mkdir()
    (root / "bin/npm").symlink_to(program)
    if named_in == "PATH":
        monkeypatch.setenv("PATH", f"{root}/bin:{os.environ['PATH']}")
    else:
        configure(f"sources.widgets.path = ['{root}/bin']")
    assert run(settings=f"cat {npm}/npmrc") == {"settings": "prefix=/opt"}


def test_set_up_that_runs_out_of_time_leaves_a_ticket_that_goes_on(world, run, registry):
    depend_on(world, scripts={"postinstall": "sleep 600"})
    configure("sources.widgets.prepare_timeout_seconds = 1")
    assert run(status="git status --short") == {"status": ""}
    assert "This step of set-up ran out of time" in world.worker_calls[-1].text


def test_with_downloads_off_set_up_still_installs_and_the_worker_reaches_no_registry(world, run, registry):
    depend_on(world, "left-pad")
    configure("sources.widgets.downloads = false")
    seen = run(
        use=USE, get=f"curl -sS {registry.url}/by-the-worker; curl -sS --noproxy '' {registry.url}/by-the-worker"
    )
    assert seen["use"] == "1.0.0"
    assert "/by-the-worker" not in registry.paths
    assert "No package registry is open to you" in world.worker_calls[-1].text


def test_prepare_true_sets_nothing_up(world, run, registry):
    depend_on(world, "left-pad")
    configure("sources.widgets.prepare = 'true'")
    assert run(files="ls")["files"].count("node_modules") == 0
    assert registry.requests == []
