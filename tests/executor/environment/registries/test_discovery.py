"""Which registries an executor finds in its package managers' settings. Nothing here makes a connection."""

import base64
import os
import shutil

import pytest

from executor.environment.registries import client_settings, discovery
from executor.environment.registries.credential_scrubber import Scrubber
from superagent.config.redaction import redact
from superagent.config.schema import Execution
from tests.support.world import configure

HOST = "http://packages.invalid"


@pytest.fixture(autouse=True)
def settings_in(db, tmp_path, monkeypatch):
    """Write a package manager's file, and name it or its directory in a variable."""

    def write(variable, text, *, name=None, value="{}"):
        file = tmp_path / (name or variable)
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        monkeypatch.setenv(variable, value.format(tmp_path if name else file))

    return write


def found(ecosystem):
    return [
        (each.role, each.url.removeprefix(HOST), each.credentials and each.credentials.header)
        for each in discovery.registries()
        if each.ecosystem == ecosystem
    ]


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def basic(pair):
    return f"Basic {encoded(pair)}"


def test_tests_know_no_registry_but_their_own():
    assert {each.base.origin.endpoint.host for each in discovery.registries()} == {"127.0.0.1"}


@pytest.mark.slow
def test_each_installed_package_manager_tells_its_default(tmp_path, monkeypatch):
    for name in ("NPM_CONFIG_USERCONFIG", "PIP_CONFIG_FILE"):
        monkeypatch.setenv(name, "/dev/null")
    monkeypatch.setenv("MAVEN_ARGS", "-s /dev/null -gs /dev/null")
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    monkeypatch.delenv("GOPROXY")
    programs = {"npm": "npm", "go": "go", "cargo": "cargo", "maven": "mvn"}
    registries = discovery.registries()
    assert [each.ecosystem for each in registries] == ["python", *(e for e, p in programs.items() if shutil.which(p))]
    assert all(each.is_default and each.url.startswith("https://") for each in registries)
    assert client_settings.variables_without_proxy(registries).keys() <= {"COREPACK_NPM_REGISTRY", "GOSUMDB"}


def test_configured_registry_wins(monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"{HOST}/machine/")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{HOST}/extra/")
    configure(f'registries.python = {{ url = "{HOST}/simple", password = "a-long-token" }}')
    assert found("python") == [("main", "/simple", "Bearer a-long-token")]


def test_user_name_and_placeholder_password_are_left_in_texts_and_indexes(monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "http://acme-deploy-bot@packages.invalid/simple/")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "http://team:placeholder@packages.invalid/extra/")
    scrubber, text = Scrubber(discovery.registries()), "acme-deploy-bot made django-placeholder"
    assert (redact(text), scrubber.clean(text.encode())) == (text, text.encode())


def test_password_in_a_variable_is_redacted_and_in_no_address(monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "http://team:found%2Fpassword@packages.invalid/simple/")
    assert found("python") == [("main", "/simple/", basic("team:found/password"))]
    assert redact("found/password found%2Fpassword") == "[redacted] [redacted]"
    registries = discovery.registries()
    assert "found" not in f"{registries} {client_settings.variables_without_proxy(registries)}"


def test_pip_and_uv_files_and_netrc(settings_in, monkeypatch):
    settings_in(
        "PIP_CONFIG_FILE", f"[global]\nindex_url = {HOST}/pip/\n[install]\nextra-index-url = file:///x {HOST}/more/"
    )
    settings_in("NETRC", "machine packages.invalid login team password from-netrc")
    netrc = basic("team:from-netrc")
    assert found("python") == [("main", "/pip/", netrc), ("extra", "/more/", netrc)]

    settings_in("UV_CONFIG_FILE", f'[[index]]\nname = "my-own"\nurl = "{HOST}/uv/"\ndefault = true')
    monkeypatch.setenv("UV_INDEX_MY_OWN_USERNAME", "uv")
    monkeypatch.setenv("UV_INDEX_MY_OWN_PASSWORD", "its-own")
    assert found("python") == [
        ("main", "/uv/", basic("uv:its-own")),
        ("extra", "/more/", netrc),
        ("other", "/pip/", netrc),
    ]


def test_npmrc_with_scopes_and_each_kind_of_credentials(settings_in, monkeypatch):
    monkeypatch.setenv("THE_TOKEN", "from-a-variable")
    monkeypatch.setenv("Npm_Config_Registry", f"{HOST}/npm/main/")
    lines = [
        f"registry={HOST}/overridden/",
        "//packages.invalid/npm/:_authToken=${THE_TOKEN} ; a comment",
        f"@a:registry={HOST}/a/",
        f'//packages.invalid/a/:_auth="{encoded("a:one")}"',
        f"@b:registry = {HOST}/b",
        "//packages.invalid/b/:username=b",
        f"//packages.invalid/b/:_password={encoded('two')}",
        f"@c:registry={HOST}/c/",
    ]
    settings_in("NPM_CONFIG_USERCONFIG", "\n".join(lines))
    assert found("npm") == [
        ("main", "/npm/main/", "Bearer from-a-variable"),
        ("named", "/a/", basic("a:one")),
        ("named", "/b", basic("b:two")),
        ("named", "/c/", None),
    ]


def test_go_proxies_and_checksum_database(monkeypatch):
    monkeypatch.setenv("GOPROXY", f"http://go:secret@packages.invalid/one|{HOST}/two,direct")
    assert found("go") == [("main", "/one", basic("go:secret")), ("extra", "/two", None)]
    monkeypatch.setenv("GOSUMDB", f"sums.invalid+key {HOST}/sums")
    monkeypatch.setenv("GONOSUMDB", "example.test")
    assert found("go")[2:] == [("other", "/sums", None)]
    variables = client_settings.variables_without_proxy(discovery.registries())
    assert (variables["GOPROXY"], variables["GONOSUMDB"]) == (f"{HOST}/one,{HOST}/two", "example.test")
    monkeypatch.setenv("GOPROXY", "off")
    assert found("go") == []


def test_netrcs_default_entry_is_for_python_as_with_pip_and_not_for_go(settings_in):
    settings_in("NETRC", "default login team password from-netrc")
    assert {each.ecosystem for each in discovery.registries() if each.credentials} == {"python"}


def test_cargo_source_replacement_and_its_token(settings_in):
    config = f'source.crates-io.replace-with = "team"\nregistries.team.index = "sparse+{HOST}/cargo/"'
    settings_in("CARGO_HOME", config, name="config.toml")
    settings_in("CARGO_HOME", 'registries.team.token = "as-it-is"', name="credentials.toml")
    assert found("cargo") == [("main", "/cargo/", "as-it-is"), ("named", "/cargo/", "as-it-is")]


def test_maven_mirror_and_its_server(settings_in, monkeypatch):
    monkeypatch.setenv("MIRROR_PASSWORD", "secret")
    text = f"""<settings xmlns="urn:settings"><mirrors>
        <mirror><id>no</id><mirrorOf>external:http:*</mirrorOf><url>{HOST}/no</url><blocked>true</blocked></mirror>
        <mirror><id>some</id><mirrorOf>*,!central</mirrorOf><url>{HOST}/some</url></mirror>
        <mirror><id>all</id><mirrorOf>*</mirrorOf><url>{HOST}/all</url></mirror></mirrors>
        <servers><server><id>all</id><username>m</username><password>${{env.MIRROR_PASSWORD}}</password></server></servers>
    </settings>"""
    settings_in("MAVEN_ARGS", text, value="-B -s {} -gs /dev/null")
    assert found("maven") == [("main", "/all", basic("m:secret")), ("named", "/some", None)]


@pytest.mark.parametrize("text", ["[<\0=", "index = 1\nsource = 2\nregistries = 3\nregistry=http://[\n_auth=é"])
def test_broken_files_fail_nothing(settings_in, text):
    for variable in ("PIP_CONFIG_FILE", "UV_CONFIG_FILE", "NETRC", "NPM_CONFIG_USERCONFIG"):
        settings_in(variable, text)
    settings_in("CARGO_HOME", text, name="config.toml")
    settings_in("MAVEN_ARGS", text, value="-s {}")
    configure(f'registries.cargo.url = "{HOST}/cargo/"')
    assert found("cargo") == [("main", "/cargo/", None)]


@pytest.mark.parametrize("times", [None, (0, 0)], ids=["now", "zeroed, as in a reproducible image"])
def test_files_that_a_sandbox_would_see_are_hidden(tmp_path, times):
    secrets = {"etc/npmrc": "prefix=/opt\n_authToken=x", "pip.conf": "x", "conf/settings.xml": "x", "bin/mvn": ""}
    for name, text in secrets.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, times)

    files = discovery.hidden_files(Execution(read_only_paths=[tmp_path]), [tmp_path / "bin"]).items()
    hidden = {str(file.relative_to(tmp_path)): text for file, text in files if file.is_relative_to(tmp_path)}
    assert hidden == {"etc/npmrc": b"prefix=/opt\n", "pip.conf": b"", "conf/settings.xml": b"<settings/>\n"}
