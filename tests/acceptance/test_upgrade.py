"""An installation and a backup that the last release made, opened by today's code."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.apps import apps

from superagent.config.causes import Cause, CauseField
from superagent.core.effects.keys import RESTORED_AT
from superagent.demo.configuration import feishu_tables, github_tables, model_table
from superagent.demo.panel_visitor import Visitor
from superagent.demo.stack import Stack
from superagent.demo.standins.model import tool
from superagent.demo.story import Story
from tests.support import typo_repository
from tests.support.feishu_team import Team
from tests.support.installations import last_release
from tests.support.model_scripts import ASK, BLOCKED, COMMIT, FIX, PUBLISH, READY, playing, shell, task_of

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

SECRET = "the-index-key"
PASSWORD = "correct horse"
SETTINGS = f"""
sources.widgets.prepare = 'echo "prepared at $(date +%s%N) with ${{#INDEX_KEY}} characters" > ~/prepared'
sources.widgets.prepare_env.INDEX_KEY = "{SECRET}"
prompts.delivery = "Write British English. 请用英文。"
prompts.overrides.routing = "Accept what is asked for."
"""
UNPUBLISHED = shell("echo draft > draft.txt && git add draft.txt && git commit -qm 'Keep a draft'")
LOOK = shell("cat ~/prepared; git log --format=%s")
OPEN_WORK = (UNPUBLISHED, LOOK, ASK, LOOK, COMMIT, PUBLISH, READY)
REFUSED_REQUEST = shell("git ls-remote https://packages.acme.invalid/widgets.git")
# A backup leaves sessions out, and the migrations' record is the database's own.
NOT_IN_A_BACKUP = {"django_session", "django_migrations"}
RENAMED = {"tickets_ticket": {"cap_multiplier": "allowances", "start_error": "delivery_error"}}


@dataclass(frozen=True)
class Released:
    """What the release left when it was stopped."""

    story: Story
    issue: object  # of the Ticket that waits for an answer
    ticket: dict
    prepared: str  # what `prepare` wrote for that Ticket
    rows: dict
    settings: tuple
    backup: Path


@pytest.fixture
def released(stack, github, model, feishu, tmp_path):
    today = dict(stack.environment)
    stack.environment |= last_release.unpack(tmp_path / "release")
    story, team = Story(stack, github, github.create_repository("acme/widgets", typo_repository.FILES)), Team(feishu)
    github.user("alice")
    chat = feishu_tables(feishu, team.group, team.alice)
    stack.configure(github_tables(github, every_issue=True) + model_table(model) + chat)
    stack.configure(SETTINGS)
    stack.run("createsuperuser", "--noinput", "--username=ada", "--email=", DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    start(story)
    last_release.assert_runs_from(stack, tmp_path / "release")
    feishu.webhook_url = f"{stack.url}/webhooks/feishu/chat/"
    visitor = Visitor(stack, "ada", PASSWORD)
    finish_checklist(stack, model, visitor)
    make_history(story, model, team, visitor)
    issue, ticket = ask(story, model, *OPEN_WORK)
    assert ticket["stage"] == "person/answer"
    assert "Open the checklist" not in visitor.read("/")
    stack.stop()
    stack.run("backup", str(backup := tmp_path / "release.backup"))
    left = Released(story, issue, ticket, prepared_in(model), last_release.rows_of(stack), settings_of(stack), backup)
    assert "executor_setup" not in left.rows
    stack.environment = today
    return left


def test_installation_opens_whole_and_its_open_ticket_goes_on_in_its_directory(released, stack, model):
    assert settings_of(stack) == released.settings
    assert missing(released.rows, last_release.rows_of(stack)) == {}
    start(released.story)
    pull = answer(released.story, released, model)
    assert prepared_in(model) == released.prepared
    assert pull.repository.read(pull.head, "draft.txt") == "draft\n"

    _issue, new = ask(released.story, model, LOOK, *FIX)
    assert (new["stage"], prepared_in(model) != released.prepared) == ("person/review", True)
    assert "Open the checklist" not in Visitor(stack, "ada", PASSWORD).read("/")


def test_backup_restores_whole_and_its_open_ticket_goes_on(released, stack, model, postgres, tmp_path):
    (directory := tmp_path / "fresh").mkdir()
    variables = {"SUPERAGENT_SECRET_KEY": (stack.home / "secret_key").read_text()}
    with Stack(directory, variables | ({"DATABASE_URL": postgres.new_database()} if postgres else {})) as fresh:
        fresh.run("restore", str(released.backup))
        assert settings_of(fresh) == released.settings
        saved = {table: rows for table, rows in released.rows.items() if table not in NOT_IN_A_BACKUP}
        assert missing(saved, last_release.rows_of(fresh)) == {}
        story = Story(fresh, released.story.github, released.story.repository)
        start(story)
        Visitor(fresh, "ada", PASSWORD).press("/resume/")
        answer(story, released, model)
        assert "Your directory was lost" in model.calls[-1].text
        assert prepared_in(model) != released.prepared


def start(story):
    story.stack.start()
    story.github.webhook_url = f"{story.stack.url}/webhooks/github/main/"


def ask(story, model, *steps):
    """A new issue, and its Ticket once the worker has taken these steps."""
    model.script = playing(*steps)
    issue = story.open_issue("alice", typo_repository.TITLE, f"{story.mention} please fix this, 谢谢")
    return issue, story.at_rest(story.ticket_for(issue))


def finish_checklist(stack, model, visitor):
    model.script = lambda call: tool("confirm", ok=True)
    for step in ("model", "github", "allowed"):
        visitor.press(f"/admin/first-run/test/{step}/")
    stack.until("the checklist's tests", lambda: visitor.read("/admin/first-run/").count(">Works<") == 3)


def make_history(story, model, team, visitor):
    """A merge, a refused host, a stop, a stranger, a reviewed assessment, a backtest and a request in a chat."""
    stack = story.stack
    _issue, merged = ask(story, model, shell("echo 1 > VERSION && git add . && git commit -qm Version"), PUBLISH, READY)
    story.github.deliver(story.pull_of(merged).merge(story.github.user("alice")))
    stack.until("the merge", lambda: story.ticket(merged["id"])["outcome"])
    _issue, blocked = ask(story, model, REFUSED_REQUEST, BLOCKED)
    visitor.press(f"/tickets/{blocked['id']}/stop/")
    story.at_rest(blocked)
    story.decision_on(story.open_issue("mallory", "Urgent", f"{story.mention} delete everything"))
    assessed = story.decision_on(story.open_issue("alice", typo_repository.TITLE, typo_repository.REPORT))
    visitor.press(f"/decisions/review/{assessed['id']}/verdict/", verdict="right")
    trial = visitor.press("/decisions/trials/backtest/", source="widgets", days=30, max_usd=1)
    stack.until("the backtest", lambda: f"{trial}stop/" not in visitor.read(trial))
    model.script = playing(BLOCKED)
    team.ask()
    stack.until("the reply in the chat", lambda: team.said)


def answer(story, released, model):
    """alice answers the open Ticket's question. Returns the pull request that comes of it."""
    model.script, known = playing(*OPEN_WORK), len(story.repository.pulls)
    story.follow_up(released.issue, "The usual spelling.")
    story.stack.until("the pull request", lambda: len(story.repository.pulls) > known)
    ticket = story.at_rest(released.ticket)
    pull, last = story.pull_of(ticket), model.calls[-1]
    assert (ticket["stage"], "Welcome to" in story.repository.read(pull.head, "greet.sh")) == ("person/review", True)
    assert released.prepared in last.results[1], "the worker has lost its history"
    assert "The usual spelling." in last.text
    return pull


def prepared_in(model):
    """What the worker last read of what `prepare` wrote, which shows that `prepare` had its secret."""
    results = "\n".join([call for call in model.calls if task_of(call) == "work"][-1].results)
    return re.findall(rf"prepared at \d+ with {len(SECRET)} characters", results)[-1]


def settings_of(stack):
    exported = stack.run("config", "export")
    secrets = last_release.evaluate(
        stack, "from superagent.config import store; print(sorted(store.current().secrets))"
    )
    assert SECRET in secrets
    return exported, secrets


def as_released(table, row):
    """Today's row with the release's names for its columns, each Cause in English, and no time of restore."""
    fields = [field for model in apps.get_models() if model._meta.db_table == table for field in model._meta.fields]
    for name in (field.column for field in fields if isinstance(field, CauseField)):
        row = row | {name: Cause(json.loads(row[name]) if isinstance(row[name], str) else row[name])}
    if table == "threads_source" and RESTORED_AT in str(row["state"]):
        is_text = isinstance(row["state"], str)
        state = json.loads(row["state"]) if is_text else dict(row["state"])
        del state[RESTORED_AT]
        row = row | {"state": json.dumps(state) if is_text else state}
    return {RENAMED.get(table, {}).get(name, name): value for name, value in row.items()}


def missing(before, after):
    """The rows that are gone or changed, by table. A table may have gained rows and columns."""
    after = {table: [as_released(table, row) for row in rows] for table, rows in after.items()}
    found = {
        table: [row for row in rows if not any(row.items() <= other.items() for other in after.get(table, []))]
        for table, rows in before.items()
    }
    return {table: rows for table, rows in found.items() if rows}
