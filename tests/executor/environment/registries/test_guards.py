"""What a sandbox cannot do with a registry, and what it can count on. Every server here is the test's own."""

import base64
import gzip
import json
import socket
from urllib.parse import quote

import pytest

from executor.environment.registries import private_addresses
from executor.environment.registries.location import Location
from executor.environment.registries.private_addresses import Reach, reach_of
from executor.sandbox import proxy
from tests.support.environment.registry_fixtures import PASSWORD, table
from tests.support.environment.registry_servers import Answer
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure

BASIC = base64.b64encode(f"team:{PASSWORD}".encode()).decode()
WHEEL = "left_pad-1.0-py3-none-any.whl"


@pytest.fixture(params=[("127.0.0.1", True), (OUTSIDE, True), (OUTSIDE, False)], ids=["direct", "tunnel", "plain"])
def any_index(request, db, serve):
    return python_index(serve(host=request.param[0], tls=request.param[1], password=PASSWORD))


@pytest.fixture
def index(db, serve):
    return python_index(serve(host=OUTSIDE, password=PASSWORD))


def python_index(server):
    server.add_wheel("left-pad")
    configure(table("python", f"{server.url}/simple/"))
    return server


@pytest.fixture
def public(monkeypatch):
    """From now on these addresses count as public ones, since a test has no others than the loopback's."""

    def public(*addresses):
        monkeypatch.setattr(
            private_addresses, "reach_of", lambda each: Reach.PUBLIC if each in addresses else reach_of(each)
        )

    return public


def test_nothing_can_be_uploaded(any_index, enter):
    worker, page = enter(), f"{any_index.url}/simple/left-pad/"
    worker.does("head -c 3000000 /dev/zero > big")
    chunked = "-X GET -H 'Transfer-Encoding: chunked' -d x"
    for how in ("-X PUT -d x", "-d x", "-X DELETE", "-X PATCH", "-X GET -d x", chunked, "-H Expect: -d @big"):
        assert "downloads only" in worker.says(f"curl -s {how} {page}"), how
    assert any_index.requests == []
    assert (worker.status_of(page), worker.status_of(f"-I {page}"), worker.refused) == ("200", "200", [])


def test_only_the_registrys_credentials_and_a_few_headers_go_out(any_index, enter):
    mine = "-u me:mine -b session=1 -H 'X-HTTP-Method-Override: PUT' -H 'X-Api-Key: mine'"
    assert enter().status_of(f"{mine} {any_index.url}/simple/left-pad/") == "200"
    (seen,) = any_index.requests
    assert {name.lower() for name in seen.headers} == {
        "host",
        "accept",
        "accept-encoding",
        "user-agent",
        "authorization",
    }
    assert seen.headers.get_all("Authorization") == [f"Basic {BASIC}"]


def test_host_cannot_be_changed(any_index, enter):
    worker, page = enter(), f"{any_index.url}/simple/left-pad/"
    assert worker.status_of(f"-H 'Host: other.invalid' {page}") == "403"
    assert worker.status_of(f"--request-target http://other.invalid/simple/ {page}") == "403"
    assert any_index.requests == []


def test_password_is_nowhere_in_the_sandbox(index, enter):
    worker = enter()
    worker.does(f"curl -sf {index.url}/simple/left-pad/ -D headers -o page")
    everything = "/proc/*/environ /proc/*/cmdline /etc/downloads/* /etc/mavenrc /.[cy]* /.cargo/* /home/.y* ~/repo/*"
    worker.says(f"cat {everything} | tr -cd '[:print:]' > /tmp/seen")
    seen = worker.sandbox.read("/tmp/seen")
    assert index.address in seen
    assert [each for each in (PASSWORD, quote(PASSWORD, safe=""), BASIC, "PRIVATE KEY") if each in seen] == []


def test_password_that_the_registry_repeats_stays_out(index, enter):
    with_user = index.url.replace("://", f"://team:{quote(PASSWORD, safe='')}@")
    echo = f"Basic {BASIC} is {PASSWORD}".encode()
    index.files |= {
        "/simple/linked/": f'<a href="{with_user}/packages/{WHEEL}">file</a>'.encode(),
        "/simple/zipped/": Answer(200, gzip.compress(echo), {"Content-Encoding": "gzip", "ETag": BASIC}),
        "/simple/x/broken.whl": Answer(500, echo, {"Set-Cookie": "session=secret"}),
    }
    worker = enter()
    assert worker.says(f"curl -s {index.url}/simple/linked/") == f'<a href="{index.url}/packages/{WHEEL}">file</a>'
    for path in ("zipped/", "x/broken.whl"):
        said = worker.says(f"curl -si --compressed {index.url}/simple/{path}")
        assert said.endswith("Basic [redacted]== is [redacted]")
        assert [each for each in (BASIC, "session") if each in said] == []
    worker.says(f"curl -s -r 0-9 {index.url}/simple/zipped/")
    assert index.requests[-1].headers["Range"] is None


def test_credentials_go_only_under_the_registry_and_to_files_that_it_names(index, enter):
    index.files |= {"/api/account": b"mine", "/simple-not": b"", "/packages/other-1.0-py3-none-any.whl": b""}
    worker = enter()
    assert worker.status_of(f"{index.url}/packages/{WHEEL}") == "200"
    for path in ("api/account", "simple-not", "packages/other-1.0-py3-none-any.whl", f"api/account/{WHEEL}"):
        assert worker.status_of(f"{index.url}/{path}") == "401", path
    assert worker.status_of(f"{index.url}/simple/../api/account") == "403"


def test_npm_registrys_account_pages_get_no_credentials(db, serve, enter):
    server = serve({"/-/npm/v1/tokens": b"{}", "/auth/team": b"{}"}, password=PASSWORD)
    tarball = server.add_npm_package("auth")
    configure(table("npm", server.url))
    worker = enter()
    assert [worker.status_of(each) for each in (f"{server.url}/auth", tarball)] == ["200", "200"]
    assert {worker.status_of(f"{server.url}/{path}") for path in ("-/npm/v1/tokens", "/%2d/whoami", "auth/team")} == {
        "401"
    }


@pytest.mark.parametrize(
    "segment",
    ["..", ".", "%2e%2E", ".%2e", "%252e%252e", "..;x", "a%2f..", "a%5c..", "a\\..", "%c0%ae", "%u002e", "..%00"],
)
def test_dot_segment_is_known_in_any_spelling(segment):
    assert not Location.parse(f"https://registry.invalid/simple/{segment}/account").has_safe_path


@pytest.mark.parametrize("path", ["@team%2fui", "a/.config/b..c", "torch-2.0%2Bcpu.whl", "!big/@v/list?x=.."])
def test_ordinary_path_is_safe(path):
    assert Location.parse(f"https://registry.invalid/{path}").has_safe_path


def test_redirect_is_followed_and_takes_no_credentials_to_another_origin(index, serve, enter):
    storage = serve({"/blob": b"content"})
    index.files["/simple/x/file.whl"] = Answer(302, headers={"Location": "/kept/file.whl"})
    index.files["/kept/file.whl"] = Answer(307, headers={"Location": f"{storage.url}/blob?signed=1"})
    index.files["/simple/x/round.whl"] = Answer(302, headers={"Location": "round.whl"})
    worker = enter()
    assert worker.says(f"curl -s {index.url}/simple/x/file.whl") == "content"
    assert [(each.path, each.headers["Authorization"]) for each in storage.requests] == [("/blob?signed=1", None)]
    assert "redirects without end" in worker.says(f"curl -s {index.url}/simple/x/round.whl")


def test_page_that_has_moved_keeps_its_relative_links(index, serve, enter):
    other = serve({"/deep/page/": json.dumps({"files": [{"url": f"../{WHEEL}"}]}).encode(), f"/deep/{WHEEL}": b"it"})
    index.files["/simple/moved/"] = Answer(301, headers={"Location": f"{other.url}/deep/page/"})
    worker = enter()
    (file,) = json.loads(worker.does(f"curl -s {index.url}/simple/moved/"))["files"]
    assert worker.does(f"curl -s {file['url']}") == "it"


def test_registry_with_an_untrusted_certificate_gets_no_password(index, enter, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "does not trust the certificate" in enter().says(f"curl -s {index.url}/simple/left-pad/")
    assert index.requests == []
    monkeypatch.setenv("PIP_CERT", str(index.authority.file))
    assert enter().status_of(f"{index.url}/simple/left-pad/") == "200"


@pytest.mark.parametrize("tls", [True, False])
def test_other_host_is_refused_and_no_registry_is_asked(index, serve, enter, tls):
    other, worker = serve(host=OUTSIDE, tls=tls), enter()
    said = worker.says(f"curl -sS {other.url}/page")
    assert "403" in said or "not in allowed_hosts" in said
    assert (worker.refused, other.connections, index.requests) == ([other.address], 0, [])


@pytest.mark.parametrize("where", ["127.0.0.1", OUTSIDE])
def test_host_that_only_a_lock_file_names_is_refused(index, serve, enter, where):
    other = serve({f"/{WHEEL}": b""}, host=where)
    worker = enter(expected=[f"{other.url}/{WHEEL}"])
    assert worker.status_of(f"-A uv/1 {other.url}/{WHEEL}") == "403"
    assert (worker.refused, other.connections) == ([other.address], 0)


def test_publisher_cannot_name_a_file_host(db, serve, enter):
    server, other = serve(), serve(host=OUTSIDE)
    decoy = {"tarball": f"{other.url}/x-1.0.0.tgz"}
    server.add_npm_package("x", config={"dist": decoy}, versions={"1": {"dist": decoy}}, readme=json.dumps(decoy))
    server.files["/x/1.0.0"] = json.dumps(json.loads(server.files["/x"])["versions"]["1.0.0"]).encode()
    configure(table("npm", server.url))
    worker = enter()
    worker.says(f"curl -s {server.url}/x {server.url}/x/1.0.0 {decoy['tarball']}")
    assert (worker.refused, other.connections) == ([other.address], 0)


def test_file_that_a_lock_file_names_under_another_host_comes_from_the_registry(db, serve, enter):
    server = serve(password=PASSWORD)
    server.add_npm_package("@team/ui")
    configure(table("npm", server.url))
    address = "https://other-name.invalid/@team/ui/-/ui-1.0.0.tgz"
    worker = enter(expected=[address])
    assert "package/index.js" in worker.does(f"curl -sf {address} | tar tz")
    assert (worker.status_of("https://other-name.invalid/else"), worker.refused) == ("403", ["other-name.invalid"])


def test_allowed_host_stays_a_plain_tunnel(index, enter):
    assert enter(allowed=[index.address]).status_of(f"-d x {index.url}/simple/") == "401"
    assert [(each.method, each.headers["Authorization"]) for each in index.requests] == [("POST", None)]


def test_one_connection_carries_a_download_and_then_an_upload_to_an_allowed_host(db, serve, site, enter):
    server, echo = python_index(serve(host=OUTSIDE, tls=False)), site(OUTSIDE)
    both = f"curl -so /dev/null {server.url}/simple/left-pad/ --next -d sent http://{echo.address}/"
    assert enter(allowed=[echo.address]).says(both) == "sent"


@pytest.mark.parametrize("tls", [True, False])
def test_set_up_cannot_reach_the_machines_loopback(db, serve, enter, tls):
    server = serve({"/": b"private"}, tls=tls)
    worker = enter(public=True)
    for host in ("127.0.0.1", "localhost"):
        for how in ("", "--noproxy ''", "--noproxy '' --proxytunnel"):
            assert "private" not in worker.says(f"curl -sk {how} {server.url.replace('127.0.0.1', host)}/")
    assert server.connections == 0


def test_set_up_only_downloads_from_a_public_host_which_cannot_lead_inside(db, serve, enter, public):
    public(OUTSIDE)
    inner = serve({"/": b"private"})
    outer = serve({"/tool": b"binary", "/in": Answer(302, headers={"Location": inner.url})}, host=OUTSIDE)
    worker = enter(public=True)
    assert worker.says(f"curl -s {outer.url}/tool") == "binary"
    assert [worker.status_of(each) for each in (f"-d x {outer.url}/tool", f"{outer.url}/in")] == ["405", "403"]
    assert inner.connections == 0
    assert "binary" not in enter().says(f"curl -s {outer.url}/tool")


@pytest.mark.parametrize("where", ["127.0.0.1", "127.0.0.3"])
def test_public_registry_cannot_lead_inside(index, serve, enter, public, where):
    public(OUTSIDE)
    inner = serve(host=where)
    address = index.add_wheel("inner", on=inner)
    index.files["/simple/x/file.whl"] = Answer(302, headers={"Location": address})
    worker = enter()
    assert worker.status_of(f"{index.url}/simple/x/file.whl") == "403"
    worker.says(f"curl -s {index.url}/simple/inner/; curl -s {address}; curl -s --noproxy '' {address}")
    assert inner.connections == 0


@pytest.mark.parametrize(
    ("expected", "addresses"),
    [
        (Reach.PUBLIC, "1.2.3.4 2a00::1 ::ffff:1.2.3.4"),
        (Reach.PRIVATE, "10.255.255.254 100.64.0.1 fd00::1 fec0::1 64:ff9b::aff:fffe 2002:aff:fffe::"),
        (Reach.MACHINE, "127.0.0.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1"),
        (Reach.LINK_LOCAL, "169.254.1.1 fe80::1"),
    ],
)
def test_address_is_judged_without_a_connection(expected, addresses):
    assert {reach_of(each) for each in addresses.split()} == {expected}


def test_connections_are_kept_on_both_sides(any_index, enter):
    said = enter().says(f"curl -s -o '/tmp/#1' -w '%{{num_connects}}' '{any_index.url}/simple/left-pad/?[1-5]'")
    assert (said, any_index.connections) == ("10000", 1)


def test_idle_connections_give_way(db, serve, enter, monkeypatch):
    monkeypatch.setattr(proxy, "MOST_DOWNLOADS", 3)
    server = python_index(serve(tls=False))
    idle = "".join(f"exec {number}<>/dev/tcp/127.0.0.1/{server.port}; " for number in range(3, 8))
    assert WHEEL in enter().does(f"{idle} curl -s -m 20 {server.url}/simple/left-pad/")


def test_download_that_breaks_off_does_not_look_whole(index, enter):
    index.files["/simple/x/cut.whl"] = Answer(200, b"half", {"Content-Length": "8", "Connection": "close"})
    assert enter().says(f"curl -s -o /dev/null {index.url}/simple/x/cut.whl; echo $?") in {"18\n", "56\n"}


def test_registry_that_is_down_is_not_called_refused(db, enter):
    with socket.socket() as bound:
        bound.bind((OUTSIDE, 0))
        url = f"https://{OUTSIDE}:{bound.getsockname()[1]}/simple/"
        configure(table("python", url))
        worker = enter()
        assert (worker.status_of(url), worker.refused) == ("502", [])


def test_public_file_host_of_a_private_registry_cannot_lead_inside(index, serve, enter, public):
    public("127.0.0.3")
    inner, files = serve(), serve(host="127.0.0.3")
    index.add_wheel("far", on=files)
    files.files["/in"] = Answer(302, headers={"Location": inner.url})
    worker = enter()
    worker.does(f"curl -sf {index.url}/simple/far/")
    assert (worker.status_of(f"{files.url}/in"), files.paths, inner.connections) == ("403", ["/in"], 0)


def test_callers_variables_win_over_the_index_but_not_over_the_proxy(index, enter):
    worker = enter(variables={"PIP_INDEX_URL": "mine", "NPM_CONFIG_REGISTRY": "mine", "https_proxy": "mine"})
    said = worker.says("echo $PIP_INDEX_URL $npm_config_registry $UV_DEFAULT_INDEX $https_proxy")
    assert said == f"mine {index.url}/simple/ http://127.0.0.1:3128\n"
