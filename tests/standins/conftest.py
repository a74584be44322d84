import os
import subprocess

import pytest
from github import Auth, Github


@pytest.fixture
def alice(github):
    return github.user("alice")


@pytest.fixture
def repo(github):
    return github.create_repository("acme/widgets", files={"README.md": "Widgets\n"})


@pytest.fixture
def issue(repo, alice):
    return repo.open_issue(alice, "Typo", "Please fix it")


@pytest.fixture
def connect(github):
    clients = []

    def connect(token=github.token, **options):
        pace = {"seconds_between_requests": None, "seconds_between_writes": None}
        clients.append(Github(base_url=github.url, auth=Auth.Token(token), retry=None, lazy=True, **pace, **options))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def api(connect, repo):
    """The repository as PyGithub sees it."""
    return connect().get_repo(repo.full_name)


@pytest.fixture
def git(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    isolated = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}

    def git(*arguments, check=True):
        command = ["git", "-c", "user.name=Agent", "-c", "user.email=agent@example.com", *arguments]
        return subprocess.run(command, cwd=work, env=isolated, capture_output=True, encoding="utf-8", check=check)

    git.work = work
    return git
