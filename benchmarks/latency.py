"""From a request to its pull request, against a script that makes the calls which that takes and keeps no state."""

import os
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import requests

from benchmarks.figure import Figure
from benchmarks.team import COMMIT, Team, fixing, serving
from benchmarks.testbed import Testbed

WARM_UP = 3
GIT_VARIABLES = {
    "PATH": os.environ["PATH"],
    "EMAIL": "script@example.com",
    "GIT_AUTHOR_NAME": "script",
    "GIT_COMMITTER_NAME": "script",
}


def measure(testbed: Testbed) -> Iterator[Figure]:
    with serving(testbed, fixing()) as team, requests.Session() as http:
        http.trust_env = False
        team.seconds_to_pull_request()
        plain = PlainScript(team, http)
        rounds = [
            (team.seconds_to_pull_request(), plain.run(number))
            for number in range(WARM_UP + (2 if testbed.quick else 15))
        ]
    ours, baseline = map(median, zip(*rounds[WARM_UP:], strict=True))
    yield Figure("Request to pull request", f"{ours:.2f} s", f"{baseline:.2f} s", ours / baseline, at_most=3)


class PlainScript:
    """The baseline, which repeats the API and model calls of Superagent's first request, up to the pull request."""

    def __init__(self, team: Team, http: requests.Session) -> None:
        self._team, self._http = team, http
        made = team.github.requests
        first = next(at for at, call in enumerate(made) if "/issues/1/" in call.path)
        last = next(at for at, call in enumerate(made) if (call.method, call.path.endswith("/pulls")) == ("POST", True))
        self._api_calls = [call for call in made[first:last] if call.path.startswith("/repos/")]
        self._model_calls = team.model.requests[:3]  # route, commit, publish
        self._remote = team.repository.clone_url.replace("://", f"://x-access-token:{team.github.token}@")
        self._mirror = team.stack.directory / "plain.git"
        _git(team.stack.directory, "clone", "--quiet", "--bare", self._remote, str(self._mirror))

    def run(self, number: int) -> float:
        github, model = self._team.github, self._team.model
        branch, clone = f"plain-{number}", self._team.stack.directory / f"plain-{number}"
        call = partial(self._call, github.url, github.token)
        listening, github.webhook_url = github.webhook_url, None
        started = time.monotonic()
        for each in self._api_calls:
            call(each.method, each.path, params=each.query, data=each.body)
        for each in self._model_calls:
            self._call(model.url, model.api_key, each.method, each.path, data=each.body)
        _git(self._mirror, "fetch", "--quiet", "--prune", self._remote, "+refs/heads/*:refs/heads/*")
        _git(self._mirror, "clone", "--quiet", "--no-local", ".", str(clone))
        _git(clone, "switch", "--quiet", "--create", branch)
        subprocess.run(["bash", "-c", COMMIT], cwd=clone, env=GIT_VARIABLES, check=True)
        _git(clone, "push", "--quiet", self._remote, branch)
        call("POST", "/repos/acme/widgets/pulls", json={"title": "Fix the typo", "head": branch, "base": "main"})
        seconds = time.monotonic() - started
        github.webhook_url = listening
        return seconds

    def _call(self, server: str, token: str, method: str, path: str, **content: object) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        self._http.request(method, server + path, headers=headers, **content).raise_for_status()


def _git(directory: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=directory, env=GIT_VARIABLES, check=True)
