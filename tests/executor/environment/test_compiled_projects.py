"""Whole Tickets on Go, Cargo and Maven projects, with nothing configured and a company's registry with a password."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.support.environment.projects import made_by, set_up
from tests.support.environment.registry_servers import USER, Authority, RegistryServer, tarred, zipped
from tests.support.world import configure

pytestmark = pytest.mark.slow

PASSWORD = "only-the-host-knows"
DEBIANS_MAVEN = Path("/usr/share/maven-repo")

GO_PROJECT = {
    "go.mod": "module example.com/widgets\n\ngo 1.19\n",
    "widgets_test.go": """package widgets

import (
	"testing"

	"example.com/pad"
)

func TestAnswer(t *testing.T) {
	if pad.Answer != 42 {
		t.Fail()
	}
}
""",
}
CARGO_PROJECT = {
    ".gitignore": "/target\n",
    "Cargo.toml": '[package]\nname = "widgets"\nversion = "0.1.0"\nedition = "2021"\n\n[dev-dependencies]\npad = "1"\n',
    "src/lib.rs": "#[test]\nfn answer() {\n    assert_eq!(pad::ANSWER, 42);\n}\n",
}
JAVA_TEST = """public class AnswerTest {
    @org.junit.Test public void answer() { org.junit.Assert.assertEquals(42, Widgets.ANSWER); }
}
"""
POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId><artifactId>{name}</artifactId><version>1.0</version>
  {rest}
</project>
"""


@pytest.fixture
def registry(tmp_path, monkeypatch):
    with RegistryServer(authority=Authority(tmp_path), password=PASSWORD) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(server.authority.file))
        yield server


def runs_its_tests(worker, registry, project, *, saying):
    """With what set-up has downloaded, and without the registry's password anywhere in the sandbox."""
    assert registry.requests
    registry.requests.clear()
    [command] = project.tests
    assert command in worker.world.worker_calls[0].text
    search = f"env | grep -c {PASSWORD[:-1]}[s]; grep -rls {PASSWORD[:-1]}[s] ~ /etc /.cargo"
    seen = worker.run(resume=True, tests=f"{command} && echo PASSED", password=search, changes="git status --short")
    assert saying in seen["tests"]
    assert seen["tests"].endswith("PASSED")
    assert (seen["password"], seen["changes"], registry.paths) == ("0", "", [])
    assert not worker.world.ticket.refused_hosts.exists()
    return True


def runs_without_downloads(worker, command):
    configure("sources.widgets.downloads = false")
    output = worker.run(tests=f"{command} && echo PASSED")["tests"]
    assert output.endswith("PASSED"), output
    return True


def add_module(registry, name):
    module, prefix = f"example.com/{name}", f"/go/example.com/{name}/@v"
    files = {"go.mod": f"module {module}\n", f"{name}.go": f"package {name}\n\nconst Answer = 42\n"}
    registry.files |= {
        f"{prefix}/list": b"v1.0.0\n",
        f"{prefix}/v1.0.0.info": b'{"Version": "v1.0.0"}',
        f"{prefix}/v1.0.0.mod": files["go.mod"].encode(),
        f"{prefix}/v1.0.0.zip": zipped({f"{module}@v1.0.0/{path}": text for path, text in files.items()}),
    }


def test_go_project_runs_its_tests_and_gets_a_new_module(world, registry, tmp_path, monkeypatch):
    for name in ("pad", "added"):
        add_module(registry, name)
    monkeypatch.setenv("GOPROXY", f"{registry.url_with_password}/go")
    files = GO_PROJECT | {"go.mod": GO_PROJECT["go.mod"] + "\nrequire example.com/pad v1.0.0\n"}
    files = made_by(["go", "mod", "tidy"], files, "go.sum", tmp_path, GOFLAGS="-modcacherw", GOPATH=f"{tmp_path}/go")
    registry.requests.clear()
    worker, environment = set_up(world, files)
    [project] = environment.projects
    assert runs_its_tests(worker, registry, project, saying="ok  \texample.com/widgets")
    seen = worker.run(resume=True, add=project.add.replace("NAME", "example.com/added"), sums="cat go.sum")
    assert "example.com/added v1.0.0 h1:" in seen["sums"], seen["add"]


def add_crate(registry, name):
    files = {
        "Cargo.toml": f'[package]\nname = "{name}"\nversion = "1.0.0"\n',
        "src/lib.rs": "pub const ANSWER: u8 = 42;",
    }
    crate = tarred({f"{name}-1.0.0/{path}": text for path, text in files.items()})
    entry = {"name": name, "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
    registry.files |= {
        f"/index/3/{name[0]}/{name}": json.dumps(entry).encode(),
        f"/crates/{name}/1.0.0/download": crate,
    }


def test_cargo_project_runs_its_tests_and_gets_a_new_crate(world, registry, tmp_path, monkeypatch):
    for name in ("pad", "new"):
        add_crate(registry, name)
    registry.files["/index/config.json"] = json.dumps({"dl": f"{registry.url}/crates", "auth-required": True}).encode()
    (home := tmp_path / "cargo").mkdir()
    (home / "config.toml").write_text(
        f'source.crates-io.replace-with = "company"\nregistries.company.index = "sparse+{registry.url}/index/"\n'
        f'registry.global-credential-providers = ["cargo:token"]\nhttp.cainfo = "{registry.authority.file}"\n'
    )
    (home / "credentials.toml").write_text(f'registries.company.token = "Bearer {PASSWORD}"\n')
    monkeypatch.setenv("CARGO_HOME", str(home))
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")))
    files = made_by(["cargo", "fetch"], CARGO_PROJECT, "Cargo.lock", tmp_path)
    registry.requests.clear()
    worker, environment = set_up(world, files)
    [project] = environment.projects
    assert runs_its_tests(worker, registry, project, saying="test answer ... ok")
    add = f"{project.add.replace('NAME', 'new')} && {project.install}"
    seen = worker.run(resume=True, add=add, lock="cat Cargo.lock")
    assert 'name = "new"' in seen["lock"], seen["add"]
    assert registry.address not in seen["lock"]
    assert runs_without_downloads(worker, "cargo test --offline")


class DebiansArtifacts:
    """The system's own Maven repository, as a server's files."""

    def get(self, path, absent):
        file = DEBIANS_MAVEN / path.removeprefix("/maven/").removesuffix(".sha1")
        if not file.is_file():
            return absent
        return hashlib.sha1(file.read_bytes()).hexdigest().encode() if path.endswith(".sha1") else file.read_bytes()


def artifact(tag, group, name, scope=""):
    """At the version that the system has."""
    version = min(jar.parent.name for jar in DEBIANS_MAVEN.glob(f"{group.replace('.', '/')}/{name}/*/*.jar"))
    return (
        f"<{tag}><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>{scope}</{tag}>"
    )


@pytest.fixture
def mavens_settings(registry, tmp_path, monkeypatch):
    registry.files = DebiansArtifacts()
    (file := tmp_path / "settings.xml").write_text(
        f"<settings><mirrors><mirror><id>company</id><mirrorOf>*</mirrorOf><url>{registry.url}/maven</url></mirror>"
        f"</mirrors><servers><server><id>company</id><username>{USER}</username><password>{PASSWORD}</password>"
        "</server></servers></settings>"
    )
    monkeypatch.setenv("MAVEN_ARGS", f"-s {file} -gs {file}")


def pom(name, rest=""):
    names = (f"maven-{each}-plugin" for each in ("resources", "compiler", "surefire"))
    plugins = "".join(artifact("plugin", "org.apache.maven.plugins", each) for each in names)
    java = "".join(f"<maven.compiler.{each}>11</maven.compiler.{each}>" for each in ("source", "target"))
    return POM.format(
        name=name, rest=f"<properties>{java}</properties><build><plugins>{plugins}</plugins></build>{rest}"
    )


def test_maven_project_with_modules_runs_its_tests(world, registry, mavens_settings):
    core = "<dependency><groupId>com.example</groupId><artifactId>core</artifactId><version>1.0</version></dependency>"
    junit = artifact("dependency", "junit", "junit", "<scope>test</scope>")
    modules = "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
    files = {
        ".gitignore": "target/\n",
        "pom.xml": POM.format(name="widgets", rest=modules),
        "core/pom.xml": pom("core"),
        "core/src/main/java/Widgets.java": "public class Widgets { public static int ANSWER = 42; }\n",
        "app/pom.xml": pom("app", f"<dependencies>{core}{junit}</dependencies>"),
        "app/src/test/java/AnswerTest.java": JAVA_TEST,
    }
    worker, environment = set_up(world, files)
    assert runs_its_tests(worker, registry, *environment.projects, saying="Tests run: 1, Failures: 0")
    assert runs_without_downloads(worker, "mvn --batch-mode --offline test")
