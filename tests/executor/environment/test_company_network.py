"""Sandboxes behind a company's proxy, whose password stays outside."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from executor.environment import company_network
from executor.environment.registries.downloads import Downloads
from executor.environment.registries.private_addresses import Reach, reaches_of
from executor.environment.registries.registry import Registry
from executor.environment.submodules.addresses import Address, Unavailable, public_ips
from executor.sandbox.proxy import Proxy
from executor.sandbox.start import SYSTEM_PATH, open_sandbox
from superagent.config.host_syntax import Endpoint
from superagent.config.schema import Execution
from superagent.work.lease import RowlessLease
from tests.support.company_network import ENCODED_LOGIN, SCHEMES
from tests.support.environment.registry_servers import Answer, RegistryServer
from tests.support.model_scripts import READY, shell
from tests.support.world import configure

PYTHON = Path(sys.executable).resolve()


@pytest.fixture
def inside(host, sandboxes, tmp_path):
    """Start a sandbox. Returns a function that runs a command there."""

    def inside(*allowed, downloads=None):
        proxy = Proxy(list(map(Endpoint.parse, allowed)), lambda endpoint: False, downloads)
        clients = proxy.download_settings() | company_network.trust_settings(SYSTEM_PATH.split(":"), is_isolated=True)
        options = {"execution": Execution(), "variables": {}, "lock_file": tmp_path / "lock", "clients": clients}
        sandbox = sandboxes.enter_context(open_sandbox(host, lease=RowlessLease("test"), proxy=proxy, **options))
        return lambda command: sandbox.run(command, timeout_seconds=60).output

    return inside


@pytest.fixture
def echo(company, site):
    server = site("127.0.0.1")
    for scheme in ("http", "https"):
        company.publish("api", f"http://{server.address}", scheme)
    return server


@pytest.mark.parametrize("scheme", SCHEMES)
def test_allowed_host_is_reached_through_the_proxy_and_no_other(company, echo, inside, scheme):
    company.publish("other", f"http://{echo.address}")
    company.join(scheme)
    says = inside("api.acme.test", "api.acme.test:80", echo.address)
    for url in ("https://api.acme.test", "http://api.acme.test", f"http://{echo.address}"):
        send = f"curl -sS --data-binary @sent {url}/ -o received"
        assert says(f"head -c 2000000 /dev/urandom > sent && {send} && cmp sent received && echo same") == "same\n"
    assert "403" in says("curl -sS https://other.acme.test/")
    assert company.seen == ["api.acme.test", "api.acme.test"]  # a forwarded port is this machine's own


def test_request_to_an_allowed_host_takes_no_second_one_along_and_brings_no_password_back(company, echo, inside):
    company.join()
    says = inside("api.acme.test:80", "unknown.acme.test:80")

    def answer_to(request):
        return says(f"exec 3<> /dev/tcp/127.0.0.1/3128; printf '{request}' >&3; cat <&3")

    second = r"GET http://other.acme.test/second HTTP/1.1\r\n\r\n"
    assert answer_to(rf"GET http://api.acme.test/first HTTP/1.1\r\n\r\n{second}").endswith("got /first")
    assert answer_to(rf"GET http://api.acme.test/first HTTP/1.1\r\nA: b\n\n{second}").endswith("got /first")
    assert " 400 " in answer_to(r"TRACE http://api.acme.test/ HTTP/1.1\r\n\r\n")
    assert (len(company.heads), "second" in "".join(company.heads)) == (2, False)
    page = says("curl -s http://unknown.acme.test/")
    assert ("Proxy-Authorization: Basic ****" in page, ENCODED_LOGIN[:16] in page) == (True, False)


@pytest.mark.parametrize(("password", "shown"), [("password", "password"), ("k9Zq-71xw", "*********")])
def test_error_page_comes_whole_and_loses_only_a_real_secret(company, inside, password, shown):
    with RegistryServer({"/page": Answer(500, f"{password}\n".encode() * 300_000)}) as server:
        url = company.publish("api", server.url, "http")
        company._password = password
        company.join(password=password)
        assert inside("api.acme.test:80")(f"curl -sS {url}/page | uniq -c").split() == ["300000", shown]


def test_sandbox_is_told_of_a_wrong_password(company, echo, inside):
    company.join(password="wrong")
    says = inside("api.acme.test", "api.acme.test:80", downloads=Downloads([], public=True))
    for url in ("http://api.acme.test", "https://api.acme.test", "http://files.acme.test", "https://files.acme.test"):
        assert "wants a user and a password" in says(f"curl -sv {url}"), url


@pytest.mark.parametrize("scheme", SCHEMES)
def test_set_up_downloads_through_the_proxy_but_nothing_with_a_private_name(company, inside, scheme):
    with RegistryServer({"/file": b"it"}) as server:
        urls = [company.publish(name, server.url, way) for name in ("index", "files") for way in ("http", "https")]
        near = company.publish("wiki.internal", server.url, "http")
        server.files["/moved"] = Answer(302, headers={"Location": f"{near}/file"})
        company.join(scheme)
        says = inside(downloads=Downloads([Registry("python", f"{urls[1]}/simple/")], public=True))
        assert [says(f"curl -sS {url}/file") for url in urls] == ["it"] * 4
        assert "refused" in says(f"curl -sS {near}/file")
        assert "private address" in says(f"curl -sS {urls[3]}/moved")
        assert ENCODED_LOGIN[:16] not in says("curl -s http://unknown.acme.test/")
    assert "wiki.internal" not in company.seen


def test_host_that_only_the_proxy_can_look_up_is_judged_by_its_name(company):
    company.join(no_proxy="direct.test")
    expected = {"files.test": Reach.PUBLIC, "wiki": Reach.PRIVATE, "a.corp": Reach.PRIVATE}
    expected |= dict.fromkeys(["localhost", "a.localhost", "0x7f.1", "2130706433"], Reach.MACHINE)
    expected |= dict.fromkeys(["192.168.001.009", "10.0.0.08", "10.0.0.08.", "010.0.0.1", "a.1"], Reach.PRIVATE)
    expected |= {"8.0.0.1": Reach.PUBLIC}
    assert {host: max(reaches_of(Endpoint(host, 80))) for host in expected} == expected
    with pytest.raises(socket.gaierror):
        reaches_of(Endpoint("direct.test", 80))
    assert public_ips(Address.parse("https://git.test/a/b")) == []
    with pytest.raises(Unavailable):
        public_ips(Address.parse("https://git.internal/a/b"))


@pytest.mark.slow
def test_programs_in_the_sandbox_trust_the_companys_authority(company, echo, inside):
    assert all(map(shutil.which, ["node", "java"])), "scripts/test -m slow installs them"
    company.join()
    says = inside("api.acme.test")
    read = "from urllib.request import urlopen; print(urlopen('https://api.acme.test/python').read())"
    assert "got /python" in says(f'{PYTHON} -c "{read}"')
    assert "certificate" not in says("git ls-remote https://api.acme.test/a.git")
    node = """http.request({port: 3128, host: "127.0.0.1", method: "CONNECT", path: "api.acme.test:443"})
      .on("connect", (_, socket) =>
        https.get("https://api.acme.test/node", {socket}, r => r.pipe(process.stdout))).end()"""
    assert says(f"node -e '{node}'") == "got /node"
    java = """class A { public static void main(String[] a) throws Exception {
      new java.net.URL("https://api.acme.test/java").openStream().transferTo(System.out); } }"""
    assert (
        says(f"echo '{java}' > A.java; java -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=3128 A.java") == "got /java"
    )


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", ["bubblewrap", "none"])
def test_prepare_gets_through_the_proxy_without_its_password(world, company, echo, sandbox):
    company.join(no_proxy="127.0.0.1,localhost")
    stranger = "curl -sx ${https_proxy#*@} -o /dev/null -w %{http_code} http://api.acme.test/"
    prepare = f"(curl -sS https://api.acme.test/a http://api.acme.test/b; {stranger}; env) > ~/seen 2>&1"
    configure(f"execution.sandbox = '{sandbox}'\nsources.widgets.prepare = '{prepare}'")
    world.run(shell("cat ~/seen; env"), READY)
    seen = world.worker_calls[-1].text
    assert "got /agot /b407" in seen
    assert company.address().rpartition("@")[2] not in seen
    assert "[redacted]" not in seen.partition("got /a")[2]
