"""The world outside the installation: GitHub and the model, to which a company's proxy is the only way."""

import secrets
from contextlib import suppress
from pathlib import Path

from superagent.demo import project
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.scenes import fix
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.github.git.bare import GitError
from superagent.demo.standins.model import ScriptedModel, in_order, tool
from tests.support.company_network import Company
from tests.support.model_scripts import playing, task_of

PROXY_PASSWORD = f"{secrets.token_hex(8)}@:/"  # in ASCII, which the first release needs
COMMIT = "git add {} && git commit -qm '{}'"
# It outlasts the 5 s after which a command becomes a job, so it goes the same way on a fast engine and a slow one.
SURVEY = """
sleep 6
echo "home: $(awk '$2 == "/home/agent" { print $3 }' /proc/mounts)" >survey.txt
for each in python uv node npm pnpm yarn git-lfs chromium cc; do
  echo "$each: $($each --version 2>&1 | head -1)" >>survey.txt
done
"""
PUBLISH = tool("publish", title="Add a file", body="It was asked for.")
READY = tool("report", status="ready", summary="The file is added.")
TITLES = {"typo": project.TITLE, "survey": "List the toolchains", "note": "Leave a note"}
WORKERS = {
    "typo": fix.WORKER,
    "survey": in_order(
        tool("shell", command=SURVEY + COMMIT.format("survey.txt", "List them")),
        tool("job", id=1, action="wait"),
        *(PUBLISH, READY),
    ),
    "note": in_order(
        tool("shell", command="echo kept | tee NOTE.md >DRAFT.md && " + COMMIT.format("NOTE.md", "Leave a note")),
        *(PUBLISH, READY),
        tool("shell", command=COMMIT.format("DRAFT.md", "Add the draft")),
        *(PUBLISH, READY),
    ),
}


class Outside:
    def __init__(self):
        self._github, self._model = GitHub(Path("github")), ScriptedModel(self._answer)
        self._company = Company(Path(), host="0.0.0.0", password=PROXY_PASSWORD)
        self._company.publish_github(self._github)
        self._model.url = self._company.publish("model", self._model.url)
        self._github.webhook_url = "http://web:8000/webhooks/github/main/"
        self._repository = self._github.create_repository("acme/widgets", project.FILES)
        self._alice, self._job = self._github.user("alice"), "typo"

    def authority(self):
        return self._company.authority.file.read_text()

    def proxy_url(self, name):
        return self._company.address(password=PROXY_PASSWORD).replace("@127.0.0.1:", f"@{name}:")

    def configuration(self):
        """Returns the file, and the variables that it takes its secrets from."""
        toml = github_tables(self._github) + model_table(self._model)
        variables = {"GITHUB_TOKEN": self._github.token, "WEBHOOK_SECRET": self._github.webhook_secret}
        for name, value in variables.items():
            toml = toml.replace(f'"{value}"', f'{{ env = "{name}" }}')
        return toml + "input_usd_per_mtok = 1\noutput_usd_per_mtok = 1\n", variables

    def ask(self, job):
        """Returns the request's address."""
        self._job = job
        return self._repository.open_issue(self._alice, TITLES[job]).comment(self._alice, "@acme-agent please").html_url

    def follow_up(self, pull_request):
        self._pull(pull_request).comment(self._alice, "@acme-agent please add the draft too")

    def read(self, pull_request, path):
        """Returns None if the pull request has no such file."""
        with suppress(GitError):
            return self._repository.read(self._pull(pull_request).head, path)

    def _pull(self, address):
        return next(each for each in self._repository.pulls if each.html_url == address)

    def _answer(self, call):
        if task_of(call) == "work":
            return WORKERS[self._job](call)
        accept = tool("route", action="accept", reason="It is asked for.", title=TITLES[self._job], scope="Only that.")
        return playing(route=accept)(call)
