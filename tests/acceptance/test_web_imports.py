import re
import subprocess

import pytest

from superagent.demo.configuration import encrypted_feishu_tables, github_tables, model_table
from tests.support.feishu_team import Team


@pytest.mark.slow
def test_web_process_imports_neither_a_model_library_nor_an_sdk(stack, github, model, feishu):
    team = Team(feishu)
    chat = encrypted_feishu_tables(feishu, team.group, team.alice)
    stack.configure(github_tables(github) + model_table(model) + chat)
    token = {"Authorization": f"Bearer {stack.run('token', 'create', 'ci')}"}
    with stack.log.open("wb") as log:
        logging_imports = stack.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
        stack.process = subprocess.Popen(stack.command("web", "--port=0"), env=logging_imports, stdout=log, stderr=log)
    link = stack.until("the link", lambda: re.search(r"(http://\S+)/setup/\w+/", stack.log.read_text()))
    url = link[1]

    stack.until("the web process", lambda: stack.http.get(f"{url}/healthz").ok)
    feishu.webhook_url = f"{url}/webhooks/feishu/chat/"
    assert team.ask().answer["outcome"] == "stored"
    github.webhook_url = f"{url}/webhooks/github/main/"
    issue = github.create_repository("acme/widgets").open_issue(github.user("alice"), "Typo", "@acme-agent fix it")
    assert "stored" in issue.delivery.answer
    stack.http.get(link[0])
    account = {"username": "alice", "password1": "correct horse", "password2": "correct horse"}
    signed_up = stack.http.post(link[0], account | {"csrfmiddlewaretoken": stack.http.cookies["csrftoken"]})
    assert "Sign out" in signed_up.text
    for path in [
        "sign-in",
        "admin",
        "admin/sign-in",
        "admin/policy",
        "admin/sources/chat",
        "api/v1/tickets",
        "api/v1/attention",
        "api/v1/schema",
    ]:
        assert stack.http.get(f"{url}/{path}/", headers=token).ok
    stack.stop()

    imported = set(re.findall(r"^import time:.*\| +(\w+)", stack.log.read_text(), re.MULTILINE))
    assert {"django", "tornado", "sources"} <= imported
    assert not imported & {"pydantic_ai", "lark_oapi", "openai", "anthropic", "authlib", "joserfc"}
