"""The secret key is replaced, or lost, as an operator sees it."""

import subprocess

import pytest

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import StackError

pytestmark = pytest.mark.slow


def test_work_goes_on_after_a_rotation_and_after_a_lost_key(serve, stack, github, model):
    issue, alice, file = serve(), github.user("alice"), stack.home / "secret_key"
    old = file.read_text()
    with pytest.raises(StackError, match="is running"):
        stack.run("key", "rotate")
    stack.stop()
    stack.run("key", "rotate")
    assert file.read_text() != old

    file.unlink()
    with pytest.raises(StackError, match="`superagent key forget-secrets`"):
        stack.run("serve", "--port=0")
    unconfirmed = subprocess.run(stack.command("key", "forget-secrets"), env=stack.environment, input="", text=True)
    assert unconfirmed.returncode == 1
    listed = stack.run("key", "forget-secrets", "--yes").split()
    assert {"github.main.token", "github.main.webhook_secret", "models.default.api_key"} <= set(listed)
    stack.start()
    stack.configure(github_tables(github) + model_table(model))
    github.webhook_url = f"{stack.url}/webhooks/github/main/"
    issue.comment(alice, "@acme-agent please fix this")
    stack.until("a pull request", lambda: issue.repository.pulls)
    assert "Traceback" not in stack.log.read_text()


def test_key_in_the_environment_is_printed_until_it_has_been_used(stack, github):
    stack.environment["SUPERAGENT_SECRET_KEY"] = "the old key"
    stack.configure(github_tables(github))
    new = stack.run("key", "rotate")
    with pytest.raises(StackError, match="prints it again"):
        stack.run("config", "export")
    assert stack.run("key", "rotate") == new
    assert "acme/widgets" in stack.run("config", "export", SUPERAGENT_SECRET_KEY=new)
    with pytest.raises(StackError, match="cannot read"):
        stack.run("key", "rotate")


def test_rotation_that_died_before_it_replaced_the_file_is_finished_at_the_next_start(stack, github):
    stack.configure(github_tables(github))
    old = (file := stack.home / "secret_key").read_text()
    new = stack.run("key", "rotate", SUPERAGENT_SECRET_KEY=old)  # the database has committed, and the file is as it was
    assert "acme/widgets" in stack.run("config", "export")
    assert file.read_text() == new
