"""A sandbox cannot download the project's later release, though it gets other packages and a pinned earlier release."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from executor.environment.registries import private_addresses
from executor.environment.registries.private_addresses import Reach
from executor.environment.withheld.releases import WithheldReleases
from tests.support.environment.registry_fixtures import PASSWORD, table
from tests.support.environment.registry_servers import Answer, tarred, zipped
from tests.support.environment.setup_plans import tree_of
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure

PROJECT = {"pyproject.toml": '[project]\nname = "widgets"\nversion = "1.5"'}
PINNED = {"requirements-dev.txt": "widgets==1.0\n"}
REFUSAL = "own releases and repository are not available here"


@pytest.fixture
def enter_project(enter, tmp_path):
    def enter_project(files, **options):
        withheld = WithheldReleases.of(tree_of(tmp_path, files), ["git@forge.test:acme/widgets.git"])
        return enter(withheld=withheld, **options)

    return enter_project


@pytest.fixture
def index(db, serve):
    index = serve(host=OUTSIDE, password=PASSWORD)
    for name, version in (("widgets", "1.0"), ("widgets", "2.0"), ("widgets-extra", "1.0")):
        index.add_wheel(name, version)
    configure(table("python", f"{index.url}/simple/"))
    return index


def test_later_release_is_refused_by_its_address_and_by_any_alias(index, enter_project):
    later = "/packages/widgets-2.0-py3-none-any.whl"
    attached = {"Content-Disposition": 'attachment; filename="widgets-2.0.tar.gz"'}
    index.files["/simple/alias/"] = Answer(302, headers={"Location": "/simple/widgets/"})
    index.files["/simple/latest/1"] = Answer(302, headers={"Location": later})
    index.files["/simple/latest/2"] = Answer(200, b"the fix", attached)
    worker = enter_project(PROJECT)
    for path in ("/simple/widgets/", later, "/simple/alias/", "/simple/latest/1", "/simple/latest/2"):
        assert REFUSAL in worker.says(f"curl -s {index.url}{path}"), path
    assert worker.status_of(f"--head {index.url}{later}") == "403"
    assert later not in index.paths
    assert worker.status_of(f"{index.url}/packages/widgets_extra-1.0-py3-none-any.whl") == "200"


def test_pinned_release_passes_and_its_page_shows_no_other(index, enter_project):
    index.files["/simple/alias/"] = Answer(302, headers={"Location": "/simple/widgets/"})
    worker = enter_project(PROJECT | PINNED)
    page = worker.says(f"curl -si -H 'Range: bytes=100-' {index.url}/simple/widgets/")
    assert ("widgets-1.0" in page, "widgets-2.0" in page, "no-store" in page) == (True, False, True)
    assert index.requests[-1].headers["Range"] is None
    assert worker.status_of(f"{index.url}/simple/alias/") == "403"
    files = (f"{index.url}/packages/widgets-{each}-py3-none-any.whl" for each in ("1.0", "2.0"))
    assert list(map(worker.status_of, files)) == ["200", "403"]


def test_set_up_reads_other_repositories_on_a_public_host_but_not_its_own(serve, enter_project, monkeypatch):
    forge = serve({f"/acme/{each}/archive/main.zip": b"code" for each in ("widgets", "gadgets")}, host=OUTSIDE)
    monkeypatch.setattr(private_addresses, "reach_of", lambda each: Reach.PUBLIC)  # a test has only the loopback
    worker = enter_project({"Makefile": ""}, public=True)
    assert worker.says(f"curl -s {forge.url}/acme/gadgets/archive/main.zip") == "code"
    assert REFUSAL in worker.says(f"curl -s {forge.url}/acme/widgets/archive/main.zip")


@pytest.mark.slow
def test_pip(index, enter_project):
    pip = f"v/bin/python $(ls {sys.base_prefix}/lib/*/ensurepip/_bundled/pip*.whl)/pip install"
    worker = enter_project(PROJECT)
    worker.does(f"{Path(sys.executable).resolve()} -m venv --without-pip v; {pip} widgets-extra")
    assert "No matching distribution" in worker.says(f"{pip} widgets")
    worker = enter_project(PROJECT | PINNED)
    assert "No matching distribution" in worker.says(f"{pip} widgets==2.0")
    assert "Successfully installed widgets-1.0" in worker.does(f"{pip} --upgrade widgets")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_npm(db, serve, enter_project):
    registry = serve(host=OUTSIDE)
    earlier, later = (registry.add_npm_package("ms", each) for each in ("1.0.0", "2.0.0"))
    registry.add_npm_package("@types/ms", dependencies={"ms": "*"})
    configure(f'registries.npm.url = "{registry.url}"')
    project = {"package.json": json.dumps({"name": "ms", "version": "1.5.0"})}
    assert REFUSAL in enter_project(project).says("npm view ms")

    lock = {"packages": {"node_modules/ms": {"version": "1.0.0", "resolved": earlier}}}
    worker = enter_project(project | {"package-lock.json": lock})
    worker.write(project)
    assert worker.does("npm install --silent @types/ms; node -p 'require(\"ms\")'").strip() == "1.0.0"
    assert "No matching version" in worker.says("npm install fixed@npm:ms@2.0.0")
    assert REFUSAL in worker.says(f"npm pack {later}")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
def test_go(db, serve, enter_project):
    module, files = "forge.test/acme/widgets", {}
    for version in ("v1.0.0", "v1.1.0"):
        manifest = f"module {module}\n"
        parts = {"info": json.dumps({"Version": version}).encode(), "mod": manifest.encode()}
        parts["zip"] = zipped({f"{module}@{version}/go.mod": manifest})
        files |= {f"/{module}/@v/{version}.{ending}": data for ending, data in parts.items()}
    configure(table("go", serve(files, host=OUTSIDE, password=PASSWORD).url))
    go = Path(shutil.which("go")).resolve()
    worker = enter_project({"tools/go.sum": f"{module} v1.0.0 h1:a=\n"}, read_only_paths=[go.parent.parent])
    worker.does(f"{go} mod download {module}@v1.0.0")
    for version in ("v1.1.0", "latest", "main"):
        assert REFUSAL in worker.says(f"{go} mod download {module}@{version}")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cargo"), reason="cargo is not installed")
def test_cargo(db, serve, enter_project):
    index, package = serve({"/index/wi/dg/widgets": b""}, host=OUTSIDE), '[package]\nname = "widgets"\nversion = "%s"\n'
    index.files["/index/config.json"] = json.dumps({"dl": f"{index.url}/crates"}).encode()
    for version in ("1.0.0", "1.1.0"):
        crate = tarred({f"widgets-{version}/Cargo.toml": package % version, f"widgets-{version}/src/lib.rs": ""})
        entry = {"name": "widgets", "vers": version, "deps": [], "features": {}}
        index.files["/index/wi/dg/widgets"] += (
            json.dumps(entry | {"cksum": hashlib.sha256(crate).hexdigest()}).encode() + b"\n"
        )
        index.files[f"/crates/widgets/{version}/download"] = crate
    configure(f'registries.cargo.url = "sparse+{index.url}/index/"')
    lock = '[[package]]\nname = "widgets"\nversion = "1.0.0"\nsource = "registry+a"\n'
    toolchain = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    worker = enter_project({"Cargo.toml": package % "1.0.1", "Cargo.lock": lock}, read_only_paths=[toolchain])
    fetch = f"PATH={toolchain}/bin:$PATH; cargo init -q; echo 'widgets = \"1\"' >> Cargo.toml; cargo fetch"
    assert "Downloaded widgets v1.0.0" in worker.does(fetch)
    assert worker.status_of(f"{index.url}/crates/widgets/1.1.0/download") == "403"
