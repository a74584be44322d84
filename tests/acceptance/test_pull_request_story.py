"""One Ticket of an installation that runs as an App, from the request to the merge."""

import pytest

from superagent.demo.configuration import app_table, github_tables, model_table
from superagent.demo.standins.github.merging import Protection
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.model_scripts import COMMIT, PUBLISH, READY, about, playing, shell

REMARKS = ["Say what it does.", "Name the author.", "Add the licence."]
RESOLVE_ALL = [about(remark, "resolve_review_thread") for remark in REMARKS]


def amend(line):
    return shell(f"echo '# {line}' >> greet.sh && git commit -qam '{line}'")


@pytest.mark.slow
def test_request_red_check_review_approval_and_auto_merge(stack, github, model):
    alice, merger = github.user("alice"), github.user("acme-merger")
    repository = github.create_repository("acme/widgets", typo_repository.FILES)
    repository.collaborators |= {alice: "write", merger: "write"}
    repository.protection = Protection(approvals=1, checks=["tests"])
    app = github.create_app(repository)
    model.script = playing(
        *(COMMIT, PUBLISH, READY),
        *(tool("read_checks"), amend("Passes the tests"), PUBLISH, READY),
        *(amend("Greets. By Acme. MIT."), PUBLISH, *RESOLVE_ALL, READY),
    )
    stack.configure(github_tables(github) + model_table(model))
    stack.configure(f'{app_table(app)}\nmerge_token = "{github.token_for(merger)}"')
    stack.start()
    github.webhook_url = f"{stack.url}/webhooks/github/main/"

    def ready_with(words):
        stack.until(words, lambda: repository.pulls and words in repository.read(repository.pulls[0].head, "greet.sh"))
        stack.until("ready", lambda: stack.list("tickets")[0]["stage"] == "person/review")

    issue = repository.open_issue(alice, typo_repository.TITLE, typo_repository.REPORT)
    issue.comment(alice, "@acme-agent please fix this")
    ready_with("Welcome")
    [pull] = repository.pulls
    stack.until("a review request", lambda: pull.requested_reviewers == [alice])

    repository.ci.run(pull.head_sha, "tests", "failure", log="##[error]greet.sh lacks a comment\n")
    ready_with("Passes the tests")
    assert "greet.sh lacks a comment" in model.calls[-1].text

    review = pull.review(alice, "CHANGES_REQUESTED", comments=[("greet.sh", 1, remark) for remark in REMARKS])
    ready_with("MIT")
    stack.until("resolved threads", lambda: all(comment.resolved for comment in review.comments))

    pull.review(alice, "APPROVED")
    stack.until("auto-merge", lambda: pull.auto_merge_by == merger)
    repository.ci.run(pull.head_sha, "tests", "success")
    stack.until("the end", lambda: stack.list("tickets")[0]["outcome"] == "merged")

    assert (pull.user, pull.merged_by, len(stack.list("tickets"))) == (app.bot, merger, 1)
    assert "MIT" in repository.read("main", "greet.sh")
    assert 1 <= sum(comment.user == app.bot for comment in issue.comments + pull.comments) <= 2
    assert (stack.list("attention"), [comment.replies for comment in review.comments]) == ([], [[]] * 3)
