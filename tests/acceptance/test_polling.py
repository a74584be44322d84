"""An installation behind a firewall, where no webhook arrives."""

import pytest

from superagent.demo.configuration import github_tables, model_table
from tests.support import typo_repository
from tests.support.model_scripts import FIX, playing


@pytest.mark.slow
def test_request_made_during_downtime_is_found_and_followed_to_its_merge(stack, github, model):
    alice, repository = github.user("alice"), github.create_repository("acme/widgets", typo_repository.FILES)
    model.script = playing(*FIX)
    stack.configure(github_tables(github) + model_table(model))
    stack.configure("github.main.poll_seconds = 1")
    issue = repository.open_issue(alice, typo_repository.TITLE, typo_repository.REPORT)
    issue.comment(alice, "@acme-agent please fix this")

    stack.start()
    stack.until("the result", lambda: len(issue.comments) == 2)
    repository.pulls[0].merge(alice)
    stack.until("the end", lambda: stack.list("tickets")[0]["outcome"] == "merged")

    assert "Welcome" in repository.read("main", "greet.sh")
    assert [len(stack.list(each)) for each in ("triggers", "deliveries", "attention")] == [1, 0, 0]
