"""What the proxy variables and SUPERAGENT_CA_FILE mean."""

import logging
import os
import ssl
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from superagent.config.logs import Formatter
from superagent.config.redaction import fit_to_store, redact
from superagent.network import proxies, trust
from superagent.network.process import adopt_settings
from superagent.ops.setup import network_probe
from tests.support.company_network import ENCODED_LOGIN, PASSWORD
from tests.support.environment.registry_servers import Authority


@pytest.mark.parametrize(
    ("variables", "http", "https"),
    [
        ({"HTTP_PROXY": "proxy:3128", "http_proxy": ""}, "http://proxy:3128", None),
        ({"https_proxy": " HTTP://Lower/ ", "HTTPS_PROXY": "upper"}, None, "http://lower:80"),
        ({"ALL_PROXY": "socks5://[::1]", "https_proxy": "https://p"}, "socks5h://[::1]:1080", "https://p:443"),
        ({"https_proxy": "me:a@b/c#d%21@p:8"}, None, "http://me:a%40b%2Fc%23d%21@p:8"),
        ({"https_proxy": "http://me@acme.test:x@p:8"}, None, "http://me%40acme.test:x@p:8"),
        ({"https_proxy": "http://token@p:8"}, None, "http://token:@p:8"),
    ],
)
def test_proxy_is_understood_in_any_usual_spelling(monkeypatch, variables, http, https):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    found = [proxies.proxy_for_url(f"{scheme}://acme.test/") for scheme in ("http", "https")]
    assert [each and each.url for each in found] == [http, https]


@pytest.mark.parametrize(
    "value",
    ["ftp://me:hunter2@p", "socks4://p", "me:hunter2@p:0", "me:hunter2@p:x", "http://me:hunter2@", "p/a.pac", "a..b"],
)
def test_bad_proxy_is_named_without_its_password(monkeypatch, value):
    monkeypatch.setenv("HTTPS_PROXY", value)
    with pytest.raises(ImproperlyConfigured, match=r"^HTTPS_PROXY: must") as raised:
        adopt_settings()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("", [], ["localhost", "127.0.0.1"]),
        ("a.test, *", ["b.test", "10.0.0.1"], []),
        ("a.test .B.test;*.c.test.", ["a.test", "x.a.test", "b.test", "X.b.test.", "c.test"], ["xa.test", "test"]),
        ("a.test:443,10.0.0.1:8,[::1]:8", ["a.test", "10.0.0.1:8", "[::1]:8"], ["a.test:8", "10.0.0.1", "[::1]"]),
        ("10.1.0.0/16,fd00::/8,::1,192.168.*", ["10.1.2.3", "[fd00::1]", "[::1]", "192.168.0.9"], ["10.2.0.1"]),
        ("<local>,.,0.1,http://a.test/,10.0.0.0/99", ["a.test"], ["b.test", "10.0.0.1"]),
    ],
)
def test_no_proxy_means_the_same_before_and_after_it_is_rewritten(company, no_proxy, direct, proxied):
    os.environ.update(https_proxy="proxy", NO_PROXY=no_proxy)
    for _ in range(2):
        assert [host for host in direct + proxied if not proxies.proxy_for_url(f"https://{host}/")] == direct
        adopt_settings()


def test_installations_own_port_on_the_loopback_is_never_proxied(company):
    company.join(SUPERAGENT_URL="http://localhost:8000")
    assert [bool(proxies.proxy_for("http", "localhost", port)) for port in (8000, 8001)] == [False, True]


def test_password_is_redacted_in_every_spelling(db, company):
    company.join()
    text = f"{company.address()} {PASSWORD} {ENCODED_LOGIN}"
    logged = Formatter().format(logging.makeLogRecord({"msg": text}))
    for shown in (logged, fit_to_store(text)):
        assert [each for each in ("p@ss", "p%40ss", ENCODED_LOGIN[:20]) if each in shown] == []


@pytest.mark.parametrize(("login", "is_secret"), [(":a-long-pw-7", False), ("", True)])
def test_user_is_a_secret_only_without_a_password(db, monkeypatch, login, is_secret):
    monkeypatch.setenv("https_proxy", f"http://zhangsan01{login}@proxy:3128")
    assert (redact("by zhangsan01") != "by zhangsan01") == is_secret


@pytest.mark.parametrize(
    "saved",
    [
        lambda pem: b"\xef\xbb\xbf" + pem.replace("\n", "\r\n").encode(),
        lambda pem: f"Bag Attributes: 公司\n{pem.strip()}{pem}the end".encode(),
        lambda pem: pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert,
    ],
)
def test_authority_is_added_to_the_usual_ones_however_it_was_saved(company, tmp_path, saved):
    usual, own = Authority(tmp_path).file, company.authority.file.read_text()
    (file := tmp_path / "acme.cer").write_bytes(saved(own))
    company.join(SUPERAGENT_CA_FILE=str(file), SSL_CERT_FILE=str(usual), AWS_CA_BUNDLE=str(usual))
    for name in trust.CLIENTS_VARIABLES:
        assert Path(os.environ[name]).read_text() == trust.system_bundle().read_text() + usual.read_text() + own


@pytest.mark.parametrize("value", ["", os.devnull])
def test_empty_setting_or_file_adds_no_authority(company, value):
    company.join(SUPERAGENT_CA_FILE=value)
    assert os.environ["REQUESTS_CA_BUNDLE"] == str(trust.system_bundle())


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "cannot read"),
        ("<html>Sign in</html>", "holds no certificate"),
        ("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----", "is damaged"),
        ("-----BEGIN TRUSTED CERTIFICATE-----\nAAAA\n-----END TRUSTED CERTIFICATE-----", "is damaged"),
    ],
)
def test_unusable_authority_file_is_named(company, tmp_path, content, said):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(ImproperlyConfigured, match=f"^SUPERAGENT_CA_FILE: .*{said}"):
        company.join(SUPERAGENT_CA_FILE=str(tmp_path / "ca.pem"))


def test_doctor_names_the_proxy_and_the_authority(company):
    company.join(no_proxy=".acme.test")
    said = " ".join(each.detail for each in network_probe.findings())
    assert f"is http://{company.address().rpartition('@')[2]}, with a user and a password" in said
    assert "reached directly: acme.test." in said
    assert f"1 from {company.authority.file}" in said
