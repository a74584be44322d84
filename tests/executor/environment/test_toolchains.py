"""Finding the machine's toolchains, and what of them a sandbox is shown."""

import os
import sys
from pathlib import Path

import pytest

from executor.environment.toolchains import installed_programs
from executor.environment.toolchains.machine_toolchains import find
from executor.sandbox.start import SYSTEM_PATH


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def program(path, script=""):
    write(path, f"#!/bin/sh\n{script}\n").chmod(0o755)
    return path


def shows(toolchains, path):
    return any(path.is_relative_to(each) for each in toolchains.shown)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home directory, and only the system's programs on PATH."""
    monkeypatch.setenv("HOME", str(home := tmp_path / "home"))
    monkeypatch.setenv("PATH", SYSTEM_PATH)
    monkeypatch.delenv("PYENV_ROOT", raising=False)
    home.mkdir()
    return home


@pytest.fixture
def on_path(home, monkeypatch):
    return lambda directory: monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")


def node_in(folder, version="22.1.0", before=""):
    return program(folder / "bin/node", f"{before}\necho {version}; echo {folder}/bin/node")


def test_products_python_and_uv_come_after_the_systems_programs(home):
    found = find([])
    assert ":".join(found.path).startswith(SYSTEM_PATH)
    assert str(Path(sys.base_prefix).resolve() / "bin") in found.path
    assert {"python", "uv"} <= set(found.versions)
    assert not shows(found, Path(sys.prefix, "pyvenv.cfg"))


def test_rustups_toolchain_is_shown_and_cargos_credentials_are_not(home, on_path):
    root = home / ".rustup/toolchains/stable"
    program(root / "bin/rustc", "echo 'rustc 1.80.1 (abc 2024-08-06)'")
    library, credentials = write(root / "lib/librustc.so"), write(home / ".cargo/credentials.toml")
    on_path(program(home / ".cargo/bin/rustc", f"echo {root}").parent)
    found = find([])
    assert (found.versions["rust"], found.path[0]) == ("1.80.1", str(root / "bin"))
    assert shows(found, library)
    assert not shows(found, credentials)


def test_nvms_node_is_shown_with_its_npm_and_without_its_npmrc(home, on_path):
    on_path(node_in(root := home / ".nvm/versions/node/v22.1.0").parent)
    (root / "bin/npm").symlink_to(npm := program(root / "lib/node_modules/npm/bin/npm-cli.js"))
    write(root / "lib/node_modules/npm/package.json", '{"name": "npm", "version": "10.7.0"}')
    found = find([])
    assert (found.versions["node"], found.versions["npm"]) == ("22.1.0", "10.7.0")
    assert shows(found, npm)
    assert not shows(found, write(root / "etc/npmrc"))


def test_corepacks_shim_is_no_package_manager(home, on_path):
    on_path(node_in(root := home / "node").parent)
    (root / "bin/pnpm").symlink_to(program(root / "lib/node_modules/corepack/dist/pnpm.js"))
    write(root / "lib/node_modules/corepack/package.json", '{"name": "corepack", "version": "0.30.0"}')
    assert "pnpm" not in find([]).versions


def test_sdkmans_java_is_read_and_not_started(home, on_path):
    root = home / ".sdkman/candidates/java/21.0.2-tem"
    program(root / "bin/java", "exit 1")
    write(root / "release", 'IMPLEMENTOR="Someone 9"\nJAVA_VERSION="21.0.2"\n')
    (current := root.with_name("current")).symlink_to(root)
    on_path(current / "bin")
    found = find([])
    assert (found.versions["java"], found.variables["JAVA_HOME"]) == ("21.0.2", str(root))


def test_go_from_a_tarball_is_shown_with_its_sources(home, on_path):
    root = home / "sdk/go"
    on_path(program(root / "bin/go", f"echo {root}; echo go1.23.4").parent)
    source = write(root / "src/fmt/print.go")
    found = find([])
    assert (found.versions["go"], found.variables["GOTOOLCHAIN"]) == ("1.23.4", "local")
    assert shows(found, source)


def test_pyenvs_other_pythons_can_be_chosen_and_stay_off_the_path(home):
    python = home / ".pyenv/versions/3.19.0/bin/python3"
    program(python, f"echo 3.19.0; echo {python}; echo True")
    found = find([])
    assert found.pythons[-1].version == "3.19.0"
    assert shows(found, python)
    assert str(python.parent) not in found.path


def test_sources_path_comes_first_and_decides_the_version(home, on_path, tmp_path):
    on_path(node_in(home / "node").parent)
    own, library = node_in(tmp_path / "node24", "24.0.0").parent, write(tmp_path / "node24/lib/module.js")
    found = find([own])
    assert (found.path[0], found.versions["node"]) == (str(own), "24.0.0")
    assert shows(found, library)


def test_program_behind_a_shim_in_the_sources_path_comes_before_the_shim(home):
    real = node_in(home / ".asdf/installs/nodejs/22")
    shims = program(home / ".asdf/shims/node", f"exec {real}").parent
    assert find([shims]).path[:2] == (str(real.parent), str(shims))


def test_no_home_directory_and_nothing_of_the_state_is_shown(home, on_path, settings, tmp_path):
    settings.STATE_DIRECTORY = tmp_path / "state"
    on_path(node_in(settings.STATE_DIRECTORY / "node").parent)
    private = [write(home / name) for name in (".netrc", "lib/notes", ".local/share/keyrings/login", ".cargo/config")]
    own = [program(home / name).parent for name in ("bin/tool", ".local/bin/tool")]
    found = find([home, home.parent, home / ".cargo", *own])
    assert not [each for each in (*private, settings.STATE_DIRECTORY / "node/bin/node") if shows(found, each)]
    assert all(shows(found, each) for each in own)


@pytest.mark.parametrize("script", ["exit 1", "echo what", "printf '\\377\\n\\n'", "sleep 1000"])
def test_broken_or_hanging_tool_is_left_out(home, on_path, monkeypatch, script):
    find([])
    monkeypatch.setattr(installed_programs, "TIMEOUT_SECONDS", 0.3)
    on_path(program(home / "tools/rustc", script).parent)
    found = find([])
    assert "rust" not in found.versions
    assert "python" in found.versions


def test_tool_is_asked_again_only_when_its_file_changes(home, on_path):
    asked = home / "asked"
    on_path(node_in(home / "node", before=f"echo >> {asked}").parent)
    assert find([]) == find([])
    assert asked.read_text() == "\n"
    os.utime(node_in(home / "node", "23.0.0"), (1, 1))
    assert find([]).versions["node"] == "23.0.0"
