"""Real package managers download through the proxy, with nothing configured in the project."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import uv

from tests.support.environment.registry_fixtures import PASSWORD, table
from tests.support.environment.registry_servers import tarred, zipped
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure

pytestmark = pytest.mark.slow

PYTHON, UV = Path(sys.executable).resolve(), Path(uv.find_uv_bin())
PYPROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\n'
# Clients bypass the proxy for the first, and most use it for the second.
everywhere = pytest.mark.parametrize(("where", "tls"), [("127.0.0.1", True), (OUTSIDE, True), (OUTSIDE, False)])


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@everywhere
def test_pip_installs_from_a_file_host_that_the_index_names(serve, enter, where, tls):
    index, files = serve(host=where, tls=tls, password=PASSWORD), serve(host=where, tls=tls)
    index.add_wheel("left-pad", on=files)
    configure(table("python", f"{index.url}/simple/"))
    worker = enter()
    worker.does(f"{PYTHON} -m venv --without-pip v; wheel=$(ls {sys.base_prefix}/lib/*/ensurepip/_bundled/pip*.whl)\n"
                "v/bin/python $wheel/pip install left-pad; v/bin/python -c 'import left_pad'")  # fmt: skip
    assert [each.headers["Authorization"] for each in files.requests] == [None]
    assert worker.refused == []


@everywhere
def test_uv_locks_the_real_addresses_and_installs_from_them_in_a_new_process(serve, enter, where, tls):
    index, files = serve(host=where, tls=tls, password=PASSWORD), serve(host=where, tls=tls)
    address = index.add_wheel("left-pad", on=files)
    configure(table("python", f"{index.url}/simple"))
    worker, run = enter(read_only_paths=[UV]), f"UV_PYTHON={PYTHON} {UV} --no-cache"
    worker.write({"pyproject.toml": PYPROJECT})
    lock = worker.does(f"{run} add left-pad; rm -r .venv; cat uv.lock")
    assert f'url = "{address}"' in lock
    assert f'registry = "{index.url}/simple"' in lock

    worker = enter(read_only_paths=[UV], expected=[address] if where != OUTSIDE else [])
    worker.does(f"{run} sync --frozen; .venv/bin/python -c 'import left_pad'")
    assert worker.refused == []


def test_uv_cannot_publish(serve, enter):
    index = serve(password=PASSWORD)
    address = index.add_wheel("left-pad")
    configure(table("python", f"{index.url}/simple/"))
    publish = f"{UV} publish --publish-url {index.url}/simple/ --token mine *.whl"
    assert "downloads only" in enter(read_only_paths=[UV]).says(f"curl -sO {address}; {publish}")
    assert {each.method for each in index.requests} == {"GET"}


@needs("npm")
@everywhere
def test_npm_installs_and_cannot_publish(serve, enter, monkeypatch, tmp_path, where, tls):
    main, scoped = serve(host=where, tls=tls, password=PASSWORD), serve(host=where, tls=tls, password="scope-token")
    addresses = [main.add_npm_package("left-pad", on=serve(host=where, tls=tls)), scoped.add_npm_package("@team/ui")]
    configure(table("npm", main.url, username=""))
    (tmp_path / "npmrc").write_text(f"@team:registry={scoped.url}/\n//{scoped.address}/:_authToken=scope-token\n")
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
    worker = enter()
    worker.write({"package.json": '{"name": "app", "version": "1.0.0"}'})
    lock = worker.does("npm install left-pad @team/ui; cat package-lock.json")
    assert all(f'"resolved": "{each}"' in lock for each in addresses)
    assert "405" in worker.says(f"npm publish --//{main.address}/:_authToken=mine")
    assert {each.method for each in (*main.requests, *scoped.requests)} == {"GET"}
    assert worker.refused == []


@needs("go")
@everywhere
def test_go_downloads_a_module(serve, enter, where, tls):
    module, manifest = "example.test/pad", "module example.test/pad\n"
    source = zipped({f"{module}@v1.0.0/go.mod": manifest, f"{module}@v1.0.0/pad.go": "package pad\n"})
    files = {"list": b"v1.0.0\n", "v1.0.0.info": b'{"Version": "v1.0.0"}', "v1.0.0.mod": manifest.encode()}
    files = {f"/go/{module}/@v/{name}": data for name, data in (files | {"v1.0.0.zip": source}).items()}
    configure(table("go", f"{serve(files, host=where, tls=tls, password=PASSWORD).url}/go"))
    go = Path(shutil.which("go")).resolve()
    worker = enter(read_only_paths=[go.parent.parent])
    assert f"{module} v1.0.0 h1:" in worker.does(f"{go} mod init app; {go} get {module}; cat go.sum")


@needs("cargo")
@everywhere
@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_cargo_uses_a_mirror_that_its_lock_file_does_not_name(serve, enter, where, tls, is_elsewhere):
    crate = tarred({"pad-1.0.0/Cargo.toml": '[package]\nname = "pad"\nversion = "1.0.0"\n', "pad-1.0.0/src/lib.rs": ""})
    entry = {"name": "pad", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
    index = serve({"/index/3/p/pad": json.dumps(entry).encode()}, host=where, tls=tls, password=PASSWORD)
    files = serve(host=where, tls=tls) if is_elsewhere else index
    files.files["/crates/pad/1.0.0/download"] = crate
    index.files["/index/config.json"] = json.dumps({"dl": f"{files.url}/crates", "auth-required": True}).encode()
    configure(table("cargo", f"sparse+{index.url}/index/"))
    toolchain = Path(subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip())
    worker = enter(read_only_paths=[toolchain])
    lock = worker.does(
        f"PATH={toolchain}/bin:$PATH; cargo init -q; echo 'pad = \"1\"' >> Cargo.toml; cargo fetch; cat *.lock"
    )
    assert "Downloaded pad" in lock
    assert index.address not in lock.partition("[[package]]")[2]


@needs("mvn")
@everywhere
def test_maven_downloads_from_a_mirror(serve, enter, where, tls):
    parent = "<groupId>test</groupId><artifactId>parent</artifactId><version>1</version>"
    pom = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
    mirror = serve(
        {"/m2/test/parent/1/parent-1.pom": pom.format(parent).encode()}, host=where, tls=tls, password=PASSWORD
    )
    configure(table("maven", f"{mirror.url}/m2"))
    worker = enter()
    worker.write({"pom.xml": pom.format(f"<parent>{parent}</parent><artifactId>app</artifactId>")})
    assert "BUILD SUCCESS" in worker.does("mvn -B validate")
