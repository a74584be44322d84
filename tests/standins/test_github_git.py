import random

import pytest


def remote(repo, token):
    return repo.clone_url.replace("://", f"://x-access-token:{token}@")


@pytest.fixture
def clone(github, repo, git):
    git("clone", remote(repo, github.token), ".")
    return git.work


def commit(git, name, content):
    (git.work / name).write_bytes(content)
    git("add", name)
    git("commit", "-m", f"Add {name}")
    return git("rev-parse", "HEAD").stdout.strip()


def test_anyone_may_fetch_a_public_repository_but_not_push_to_it(github, repo, git):
    assert "refs/heads/main" in git("ls-remote", repo.clone_url).stdout
    git("clone", repo.clone_url, ".")
    assert git("push", "origin", "HEAD:refs/heads/other", check=False).returncode


def test_private_repository_needs_the_token(github, repo, git):
    repo.private = True
    assert git("ls-remote", repo.clone_url, check=False).returncode
    assert "Authentication failed" in git("ls-remote", remote(repo, "wrong"), check=False).stderr
    assert {each.status for each in github.requests} == {401}


def test_clone_speaks_protocol_two_and_writes_nothing(github, clone):
    assert (clone / "README.md").read_text() == "Widgets\n"
    assert any(b"command=fetch" in each.body for each in github.requests)
    assert github.writes == []


def test_large_push_to_a_non_ascii_branch_arrives_in_chunks(github, repo, git, clone):
    sha = commit(git, "noise", random.Random(0).randbytes(1_200_000))
    git("push", "origin", "HEAD:refs/heads/修复/错字")
    assert repo.head("修复/错字") == sha
    assert [each.headers["Transfer-Encoding"] for each in github.writes] == ["chunked"]


def test_long_fetch_request_arrives_gzipped(github, repo, git):
    for number in range(25):
        repo.commit(f"branch-{number}", {"number": str(number)})
    git("clone", remote(repo, github.token), ".")
    assert git("show", "origin/branch-24:number").stdout == "24"
    assert any(each.headers["Content-Encoding"] == "gzip" for each in github.requests)


def test_empty_repository_takes_a_first_push(github, git):
    empty = github.create_repository("acme/empty", files={}, default_branch="trunk")
    assert empty.branches() == []
    git("clone", remote(empty, github.token), ".")
    commit(git, "first", b"1")
    git("push", "origin", "HEAD")
    assert empty.read("trunk", "first") == "1"


def test_pull_ref_follows_its_branch_and_refuses_pushes(repo, api, alice, git, clone):
    repo.commit("修复", {"说明 1.md": "一"}, author=alice)
    repo.open_pull(alice, "Fix", "", head="修复")
    git("pull", "origin", "refs/pull/1/head")
    sha = commit(git, "more", b"2")
    assert "hidden ref" in git("push", "origin", "HEAD:refs/pull/1/head", check=False).stderr
    git("push", "origin", "HEAD:修复")
    assert git("ls-remote", "origin", "refs/pull/1/head").stdout.split()[0] == sha
    assert [each.head.sha for each in api.get_pulls(head="acme:修复")] == [sha]
    assert repo.read("修复", "说明 1.md") == "一"


def test_push_can_land_although_git_reports_failure(github, repo, git, clone):
    sha = commit(git, "fix", b"1")
    github.fail("POST", r"/git-receive-pack$", after=True)
    assert git("push", "origin", "HEAD:refs/heads/fix", check=False).returncode
    assert repo.head("fix") == sha
