"""Submodules that are public or are a Source are checked out, and no other is."""

import os
import socket

import pytest

from executor.environment import checkout
from executor.environment.registries import private_addresses
from executor.environment.registries.private_addresses import Reach
from executor.environment.repository import Repository
from executor.environment.submodules import addresses, visibility
from executor.environment.submodules.addresses import Address, Unavailable
from executor.environment.submodules.checkout import Submodules
from executor.sandbox.layout import Layout
from executor.sandbox.start import open_sandbox
from sources.github.forge.forge import GitHubForge
from superagent.config.schema import Execution
from superagent.core.ports.forge import Workplace
from superagent.demo.standins.exchange import Response
from superagent.demo.standins.github import GitHub
from superagent.work.lease import RowlessLease
from tests.support.environment.links_and_submodules import Pin, commit
from tests.support.executor.web_servers import OUTSIDE
from tests.support.model_scripts import ASK, shell
from tests.support.world import configure

HOME = Address.parse("http://git.example.com:8080/acme/widgets.git")
OWN = "127.0.0.1"


def having(repository, branch="main", **modules):
    """Commit these submodules, each an address and a commit under its path."""
    text = "".join(f'[submodule "the {path}"]\npath = {path}\nurl = {url}\n' for path, (url, _) in modules.items())
    pins = {path: Pin(sha) for path, (_, sha) in modules.items()}
    return commit(repository.bare, {".gitmodules": text, **pins}, branch)


def tip(repository):
    return repository.clone_url, repository.head("main")


def library(github, name, *, private=False, is_source=False):
    repository = github.create_repository(f"acme/{name}", {"name.txt": f"{name}\n"}, private=private)
    if is_source:
        configure(f'sources.{name} = {{ kind = "github", account = "main", repository = "acme/{name}" }}')
    return repository


def fetches(github, name):
    return github.requests_to("GET", f"/acme/{name}(.git)?/info/refs")


def widgets():
    workplace = Workplace("widgets", "acme/widgets")
    return Repository.fetch(workplace, GitHubForge(workplace), RowlessLease("turn"))


def found(sha=None):
    repository = widgets()
    return [
        each.parent + each.path
        for each in visibility.find(repository, sha or repository.tree.commit, RowlessLease("turn")).found
    ]


@pytest.fixture
def clone(world, tmp_path):
    """Move one lasting clone to a commit, as a layer and then a Ticket do, and give a command's output."""

    def at(sha, command):
        repository = widgets()
        host = Layout(home=tmp_path / "home", exchange=tmp_path / "exchange", origin=repository.mirror)
        for directory in (host.home, host.exchange):
            directory.mkdir(exist_ok=True)
        options = {
            "execution": Execution(),
            "variables": {},
            "lock_file": tmp_path / "lock",
            "lease": RowlessLease("turn"),
        }
        with open_sandbox(host, **options) as sandbox:
            checkout.clone(sandbox)
            checkout.switch(sandbox, branch="work", base=sha)
            visibility.find(repository, sha, RowlessLease("turn")).check_out(sandbox, host)
            assert not list(host.exchange.iterdir())
            return sandbox.run(command, timeout_seconds=30).output

    return at


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Another git server. Its name is known only to the host's own look-up, and its address counts as public."""
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: look_up(host.replace("git.test", OWN), *a, **k))
    monkeypatch.setattr(private_addresses, "reach_of", lambda number: Reach.PUBLIC if number == OWN else Reach.MACHINE)
    monkeypatch.setenv("no_proxy", "*")
    with GitHub(tmp_path / "elsewhere") as server:
        yield server


def redirect(server, monkeypatch, name, target):
    respond = server.respond
    moved = Response(301, b"", {"Location": f"{target}/info/refs?service=git-upload-pack"})
    monkeypatch.setattr(server, "respond", lambda request: moved if name in request.path else respond(request))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("../lib.git", "http://git.example.com:8080/acme/lib.git"),
        ("../../other/lib", "http://git.example.com:8080/other/lib"),
        ("git@git.example.com:acme/lib.git", "http://git.example.com:8080/acme/lib.git"),
        ("ssh://git@Git.Example.com:2222/acme/lib/", "http://git.example.com:8080/acme/lib"),
        ("http://git.example.com:9090/acme/lib", "http://git.example.com:9090/acme/lib"),
        ("git://example.org/group/sub/lib.git", "https://example.org/group/sub/lib.git"),
        ("https://user:password@example.org/lib?x=1", "https://example.org/lib"),
    ],
)
def test_address_is_read_in_any_spelling(url, expected):
    assert str(addresses.resolve(url, parent=HOME, home=HOME)) == expected


@pytest.mark.parametrize(
    "url",
    [
        *("file:///srv/lib.git", "/srv/lib.git", "lib", "ext::true", "ftp://example.org/lib", "--help", ""),
        *("https://example.org/a/../b", "https://example.org:port/a", "https://[/a", "-o:a/b", "https://a b/c"),
    ],
)
def test_other_addresses_are_refused(url):
    with pytest.raises(Unavailable):
        addresses.resolve(url, parent=HOME, home=HOME)


def test_repository_without_submodules_asks_nobody(world):
    repository, before = widgets(), len(world.github.requests)
    assert visibility.find(repository, repository.tree.commit, RowlessLease("turn")) == Submodules()
    assert len(world.github.requests) == before


def test_public_submodules_are_checked_out_with_those_inside_them(world, clone):
    inner, outer = library(world.github, "inner"), library(world.github, "outer")
    pinned = having(outer, deep=("../inner", inner.head("main")))
    sha = having(world.repository, **{"vendor/my lib": ("git@127.0.0.1:acme/outer.git", pinned)})
    shown = clone(sha, "git status --short; git submodule status --recursive | cut -c-41; cat vendor/*/deep/name.txt")
    assert shown == f" {pinned}\n {inner.head('main')}\ninner\n"
    assert not [each for each in fetches(world.github, "(inner|outer)") if "Authorization" in each.headers]


def test_next_clone_needs_no_fetch(world):
    having(world.repository, lib=tip(library(world.github, "lib")))
    assert found() == found() == ["lib"]
    assert len(fetches(world.github, "lib")) == 1


def test_private_source_gives_private_work_its_pinned_history_and_nothing_else(world, clone):
    world.repository.private = True
    secret = library(world.github, "secret", private=True, is_source=True)
    plans = commit(secret.bare, {"plans.txt": "Plans."}, "plans")
    found(having(world.repository, lib=(secret.clone_url, plans)))
    sha = having(world.repository, lib=(secret.html_url, commit(secret.bare, {"more.txt": ""})))
    checks = f"git log --oneline | wc -l; git cat-file -e {plans} || echo absent; grep -rc {world.github.token} ~"
    assert clone(sha, f"cd lib; cat name.txt; {checks} | grep -v ':0$'") == "secret\n2\nabsent\n"


def test_private_submodules_are_kept_from_public_work_also_inside_a_public_one(world):
    secret, outer = library(world.github, "secret", private=True, is_source=True), library(world.github, "outer")
    having(outer, deep=tip(secret))
    having(world.repository, direct=tip(secret), outer=tip(outer), no=tip(library(world.github, "no", private=True)))
    world.repository.private = True
    assert found() == ["direct", "outer", "outer/deep"]
    world.repository.private = False
    repository = widgets()
    assert visibility.find(repository, repository.tree.commit, RowlessLease("turn")).names == (outer.clone_url,)
    assert not [each for each in fetches(world.github, "no") if "Authorization" in each.headers]


def test_source_is_left_out_when_github_does_not_say_what_is_private(world):
    lib = library(world.github, "lib", is_source=True)
    having(world.repository, lib=tip(lib))
    assert found() == ["lib"]
    lib.private, world.repository.private, repository = True, True, widgets()
    world.github.fail("GET", f"/repos/acme/widgets|/repositories/{world.repository.id}", 403, times=None)
    assert visibility.find(repository, repository.tree.commit, RowlessLease("turn")).names == ()


def test_addresses_come_only_from_the_default_branch_also_for_inner_ones(world):
    world.repository.private = True
    secret, outer = library(world.github, "secret", private=True, is_source=True), library(world.github, "outer")
    having(world.repository, outer=tip(outer))
    forked = having(outer, "fork", deep=tip(secret))
    theirs = having(world.repository, "theirs", outer=(secret.clone_url, forked), added=tip(secret))
    assert found(theirs) == ["outer"]
    assert not fetches(world.github, "secret")


def test_other_host_is_asked_anonymously_at_the_address_that_was_checked(world, elsewhere, monkeypatch):
    url, sha = tip(library(elsewhere, "lib"))
    redirect(elsewhere, monkeypatch, "former", "/acme/lib.git")
    having(world.repository, lib=(url.replace(OWN, "me:password@git.test").replace("lib", "former"), sha))
    assert found() == ["lib"]
    assert not [each for each in elsewhere.requests if "Authorization" in each.headers]


def test_neither_an_address_nor_a_redirect_leads_to_the_machines_loopback(world, site, monkeypatch):
    local, sha = site(OUTSIDE), world.repository.head("main")
    redirect(world.github, monkeypatch, "moved", f"http://{local.address}/lib.git")
    on_disk = library(world.github, "lib")
    modules = {"a": (f"http://{local.address}/lib.git", sha), "b": ("../moved.git", sha)}
    having(world.repository, **modules, c=(f"file://{on_disk.path}", on_disk.head("main")))
    assert (found(), local.connections) == ([], 0)
    assert fetches(world.github, "moved")


def test_what_cannot_be_had_does_not_keep_the_rest_back(world):
    lib = library(world.github, "lib")
    tree = lib.bare.git("rev-parse", "main^{tree}").strip()
    having(world.repository, a=(lib.clone_url, "b" * 40), b=("../none", "b" * 40), c=(lib.clone_url, tree), d=tip(lib))
    assert found() == ["d"]
    commit(world.repository.bare, {".gitmodules": "[broken"})
    assert found() == []


def test_submodule_that_holds_itself_ends_at_a_fixed_depth(world):
    lib = library(world.github, "lib")
    for _ in range(6):
        having(lib, a=tip(lib))
    having(world.repository, a=tip(lib))
    assert found() == ["a", "a/a", "a/a/a", "a/a/a/a"]


def test_copy_that_was_not_used_for_a_month_is_removed(world, settings):
    having(world.repository, lib=tip(library(world.github, "old")))
    found()
    [lock] = settings.WORK_DIRECTORY.glob("submodules/*.lock")
    os.utime(lock, (0, 0))
    having(world.repository, lib=tip(library(world.github, "new")))
    assert found() == ["lib"]
    assert not list(lock.parent.glob(f"{lock.stem}*"))


@pytest.mark.slow
def test_clone_from_a_layer_follows_the_commit_and_keeps_what_prepare_fetched(world, clone):
    lib, before = library(world.github, "lib"), world.repository.head("main")
    older, own = tip(lib), ("../private.git", before)
    first = having(world.repository, lib=older, own=own)
    state = "git status --short; git submodule status | cut -c-41"
    prepare = f"git clone -q /origin.git own && git -C own checkout -q {before} && git submodule -q init own"
    assert clone(first, f"{prepare}; touch lib/built; echo changed > lib/name.txt") == ""
    assert clone(first, f"{state}; cat lib/name.txt") == f" {older[1]}\n {before}\nlib\n"

    newer = commit(lib.bare, {"name.txt": "newer\n"})
    second = having(world.repository, lib=(lib.clone_url, newer), own=own)
    assert clone(second, f"{state}; ls lib") == f" {newer}\n {before}\nbuilt\nname.txt\n"
    assert clone(first, state) == f" {older[1]}\n {before}\n"

    lost = having(world.repository, "lost", lib=(lib.clone_url, "b" * 40), own=own)
    assert clone(lost, f"{state}; ls -A lib") == f"-{'b' * 40}\n {before}\n"
    assert clone(second, state) == f" {newer}\n {before}\n"
    plain = commit(world.repository.bare, {"lib": None, "lib/own.txt": "", ".gitmodules": None}, "plain")
    assert clone(plain, "git status --short; ls -A lib; ls own/greet.sh") == "own.txt\nown/greet.sh\n"


@pytest.mark.slow
def test_set_up_and_the_worker_have_the_submodules_and_the_worker_is_told_of_the_others(world):
    secret, lib = library(world.github, "secret", private=True, is_source=True), library(world.github, "lib")
    having(lib, deep=tip(secret))
    having(world.repository, lib=tip(lib), secret=tip(secret))
    configure('sources.widgets.prepare = "cat */name.txt > ~/seen"')
    look = shell("git status --short; cat ~/seen; find . -name name.txt")
    world.repository.private = True
    world.run(look, ASK)
    assert world.results[0].startswith("Exit code 0.\nlib\nsecret\n")
    world.repository.private = False
    world.run(look, ASK)
    assert world.results == ["Exit code 0.\nlib\n./lib/name.txt\n"]
    assert '"secret"]}' in world.worker_calls[-1].text
