"""Every client takes the same way, and tells a refusal in the same words."""

import asyncio
import socket
from urllib.parse import urlsplit

import pytest
import requests
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError

from executor.git.command import GitError, git_bytes
from executor.llm import failures
from executor.llm.limits import Limits
from executor.llm.providers import connect
from sources.github.client.transport import calling
from sources.github.forge import job_logs
from superagent.config.causes import Cause
from superagent.config.schema import ModelSettings
from superagent.core.ports.failures import OutsideError
from superagent.demo.standins.model import say
from superagent.network import proxies, trust, tunnels
from superagent.network_failures import NetworkCause, explain
from tests.support.company_network import SCHEMES
from tests.support.environment.registry_servers import Answer, RegistryServer
from tests.support.model_requests import PROMPT


def github_api(url):
    with calling(url, None, writes=False) as requester:
        requester.requestJsonAndCheck("GET", "/page")


def job_log(url):
    job_logs.read(f"{url}/page")


def git(url):
    git_bytes("/nonexistent", "ls-remote", url, url=url)


def model_of(provider, path=""):
    async def ask(url):
        settings = ModelSettings(provider=provider, name="scripted", base_url=url + path, api_key=KEY)
        async with connect.http_client() as http:
            model = connect.connect(settings, Limits(), http)
            try:
                await model_request(model, [PROMPT], model_settings={"max_tokens": 99, "max_retries": 0, "timeout": 9})
            except AgentRunError as error:
                raise failures.failure_from(error, 99) from error

    return lambda url: asyncio.run(ask(url))


KEY = "a-key-of-the-model"
MODELS = {"chat": model_of("openai-compatible", "/v1")}
MODELS |= {name: model_of(name) for name in ("anthropic", "bedrock", "google")}
OTHERS = {"github": github_api, "job log": job_log, "git": git}
# For speed, the default run has one client of each library.
QUICK = ["github", "git", "chat"]
CLIENTS = [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in OTHERS | MODELS]


@pytest.fixture(params=CLIENTS)
def client(request, db):
    """A function that asks an address, and the address of a server that answers it."""
    if request.param in MODELS:
        model = request.getfixturevalue("model")
        model.api_key, model.script = KEY, lambda call: say("Hello.")
        model.provider = "" if request.param == "chat" else request.param
        yield MODELS[request.param], model.url
    else:
        with RegistryServer({"/page": b"{}", "/info/refs": b"", "/HEAD": b"ref: refs/heads/main\n"}) as server:
            yield OTHERS[request.param], server.url


def cause_of(ask, url):
    with pytest.raises((OutsideError, GitError, failures.ModelFailure)) as raised:
        ask(url)
    assert "p%40ss" not in str(raised.value)
    return Cause(raised.value)


def test_client_goes_through_each_kind_of_proxy_unless_the_host_is_exempt(company, client):
    ask, url = client
    for scheme in SCHEMES:
        company.join(scheme, http_proxy="", https_proxy="", HTTP_PROXY="", HTTPS_PROXY="")
        for address in (company.publish("secure", url), company.publish("plain", url, "http"), url):
            company.seen.clear()
            ask(address)
            assert set(company.seen) == {urlsplit(address).hostname}, scheme
    for no_proxy, is_direct in {f"a.test {url[7:]}": True, "127.0.0.0/8": True, "127.0.0.1:1,.0.1": False}.items():
        company.join(no_proxy=no_proxy)
        company.seen.clear()
        ask(url)
        assert bool(company.seen) != is_direct, no_proxy


@pytest.mark.parametrize("scheme", ["http", pytest.param("socks5", marks=pytest.mark.slow)])
def test_client_tells_what_is_in_its_way(company, client, scheme):
    ask, url = client
    secure, plain = company.publish("secure", url), company.publish("plain", url, "http")
    company.join(scheme, SUPERAGENT_CA_FILE="")
    assert cause_of(ask, secure).has(NetworkCause.CERTIFICATE_REFUSED)
    company.join(https_proxy=company.address(scheme))
    assert cause_of(ask, company.publish("other.test", url)).has(NetworkCause.CERTIFICATE_INVALID)
    assert cause_of(ask, "https://unknown.acme.test").has(NetworkCause.PROXY_DECLINED)
    company.join(**dict.fromkeys(["http_proxy", "https_proxy"], company.address(scheme, "wrong")))
    assert cause_of(ask, secure).has(NetworkCause.PROXY_LOGIN_REFUSED)
    assert cause_of(ask, plain).has(NetworkCause.PROXY_LOGIN_REFUSED)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        company.join(https_proxy=f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
        assert cause_of(ask, secure).has(NetworkCause.PROXY_UNREACHABLE)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_redirect_takes_the_proxys_password_to_no_server(company, scheme):
    with RegistryServer({"/page": b"it"}) as server:
        url = company.publish("plain", server.url, "http")
        server.files["/moved"] = Answer(302, headers={"Location": f"{url}/page", "Connection": "close"})
        company.join(scheme)
        assert requests.get(f"{url}/moved", timeout=9).text == "it"
    assert [each.headers["Proxy-Authorization"] for each in server.requests] == [None, None]


@pytest.mark.parametrize("ask", [git, lambda url: requests.get(f"{url}/info/refs", timeout=9).raise_for_status()])
def test_redirect_to_an_exempt_host_goes_there_directly(company, ask):
    with RegistryServer({"/info/refs": b"", "/HEAD": b"ref: refs/heads/main\n"}) as server:
        moved = f"{server.url}/info/refs?service=git-upload-pack"
        server.files["/old/info/refs"] = Answer(302, headers={"Location": moved})
        company.join(NO_PROXY="a.test;127.0.0.1")
        ask(company.publish("secure", server.url) + "/old")
    assert company.seen == ["secure.acme.test"]


@pytest.mark.slow
def test_bedrock_trusts_the_bundle_of_aws_settings(db, company, model, tmp_path):
    model.api_key, model.script, model.provider = KEY, lambda call: say("Hello."), "bedrock"
    (file := tmp_path / "aws").write_text(f"[default]\nca_bundle = {company.authority.file}\n")
    company.join(SUPERAGENT_CA_FILE="", AWS_CONFIG_FILE=str(file))
    MODELS["bedrock"](company.publish("secure", model.url))
    assert company.seen == ["secure.acme.test"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_tunnel_carries_tls_and_tells_a_wrong_password(company, scheme):
    with RegistryServer({"/page": b"x" * 3_000_000}) as server:
        url = company.publish("secure", server.url)
        company.join(scheme)
        line = tunnels.open_tunnel(proxies.proxy_for_url(url), "secure.acme.test", 443)
        with trust.context().wrap_socket(line, server_hostname="secure.acme.test") as line, line.makefile("rb") as file:
            line.sendall(b"GET /page HTTP/1.1\r\nConnection: close\r\n\r\n")
            assert file.read().endswith(b"\n" + b"x" * 3_000_000)
    company.join(https_proxy=company.address(scheme, "wrong"))
    with pytest.raises(tunnels.TunnelRefused) as raised:
        tunnels.open_tunnel(proxies.proxy_for_url(url), "secure.acme.test", 443)
    assert explain(raised.value, url).has(NetworkCause.PROXY_LOGIN_REFUSED)
