"""Models, execution, accounts and Sources."""

import pytest

from panel.admin.views.sources import kinds
from policy import versions
from sources.github.settings import settings_of
from superagent.config import store
from superagent.ops.configuration import documents
from superagent.ops.models import AuditEntry
from tests.support.configurations import CHAT_SOURCE
from tests.support.panel.forms import Form, save
from tests.support.world import configure

pytestmark = pytest.mark.usefixtures("installed")

ACCOUNT = "/admin/sources/accounts/github/main/"
SOURCE = "/admin/sources/widgets/"


def token():
    return settings_of("widgets")[1].token.get_secret_value()


def test_every_form_sent_as_it_came_changes_nothing_and_shows_no_secret(admin):
    configure(CHAT_SOURCE)
    configure("""
        models.eval = { name = "small", api_key = "the-eval-key", input_usd_per_mtok = 0.25 }
        execution = { ticket_usd = 5, acp_command = ["sh", "-c", "one\\ntwo", ""], read_only_paths = ["/opt/go"] }
        sources.widgets = { receive_all = ["ci", "issues"], prepare = "a\\n  b", prepare_env.INDEX = "the-index-key" }
        policy.sources.chat.admission.oc_2.unlisted_addressed = "explicit"
        prompts = { overrides.routing = "Mine.", skills.release = { description = "Releasing.", text = "Tag it." } }
    """)
    configure('sources.widgets = { env = { CI = true, A = "", B = "1\\n2 " }, path = ["/opt/go"], downloads = false }')
    before = documents.current()
    pages = [f"/admin/{name}/" for name in ("policy", "prompts", "models", "execution", "sources/chat")]
    for page in [*pages, SOURCE, ACCOUNT]:
        shown = admin.get(page)
        assert not [secret for secret in [*store.current().secrets, "gAAAA"] if secret in shown.text], page
        assert Form(shown).send().status_code == 302, page
        assert documents.changed_keys(before, documents.current()) == [], page


def test_form_tells_no_verify_commands_from_those_that_set_up_found(admin):
    for typed, meant in [("make test\r\nmake lint", ("make test", "make lint")), ("[]", ()), ("", None)]:
        save(admin, SOURCE, {"sources.widgets.verify": typed})
        assert Form(admin.get(SOURCE)).send().status_code == 302
        assert settings_of("widgets")[0].verify == meant


def test_every_key_of_every_kind_has_an_input(admin):
    for kind in kinds().values():
        for route, schema in [("new", kind.settings_schema), ("new-account", kind.account_schema)]:
            if schema:
                names = Form(admin.get(f"/admin/sources/{route}/{kind.name}/")).values
                asked = {name.removeprefix("new.").partition("[")[0] for name in names}
                assert schema.model_fields.keys() - asked <= {"kind"}


def test_number_is_checked_and_an_empty_one_follows_the_default(admin):
    refused = save(admin, "/admin/execution/", {"execution.max_workers": "17", "execution.daily_usd": "lots"})
    assert (refused.status_code, Form(refused).values["execution.daily_usd"]) == (400, "lots")
    assert "less than or equal to 16" in refused.text
    save(admin, "/admin/execution/", {"execution.max_workers": " 8 ", "execution.daily_usd": "7.5"})
    assert store.current().document["execution"] == {"max_workers": 8, "daily_usd": 7.5}
    save(admin, "/admin/execution/", {"execution.max_workers": ""})
    assert store.current().document["execution"] == {"daily_usd": 7.5}


def test_long_number_is_grouped_and_a_decimal_comma_is_not_misread(admin):
    form = Form(admin.get("/admin/execution/"))
    assert form.values["execution.daily_tokens"] == "200,000,000"
    assert form.send({"execution.daily_usd": "7,500"}).status_code == 400
    form.send({"execution.daily_tokens": "50,000,000"})
    assert store.current().document["execution"] == {"daily_tokens": 50_000_000}


def test_role_gets_a_model_of_its_own_and_loses_it_again(admin):
    save(admin, "/admin/models/", {"models.eval.name": "small"})
    assert [store.current().models.for_role(role).name for role in ("eval", "worker")] == ["small", "m"]
    save(admin, "/admin/models/", {"models.eval:remove": "on"})
    assert store.current().models.for_role("eval").name == "m"


def test_secret_is_replaced_or_removed_and_the_record_names_only_its_key(admin):
    save(admin, ACCOUNT, {"github.main.token": " a-new-token ", "github.main.webhook_secret": "a-hook-secret"})
    assert token() == "a-new-token"
    entry = AuditEntry.objects.latest("id")
    assert (entry.actor, entry.subject) == ("ada", "github.main.token, github.main.webhook_secret")
    save(admin, ACCOUNT, {"github.main.webhook_secret:remove": "on"})
    assert "a-hook-secret" not in store.current().secrets


def test_refused_save_never_sends_a_typed_secret_back(admin):
    form = Form(admin.get(ACCOUNT))
    invalid = form.send({"github.main.token": "typed-token", "github.main.poll_seconds": "-1"})
    configure("github.main.poll_seconds = 5")
    stale = form.send({"github.main.token": "typed-token"})
    assert (invalid.status_code, stale.status_code, token()) == (400, 409, "a-test-token")
    for page in (invalid, stale):
        assert ("typed-token" in page.text, "Type it again" in page.text) == (False, True)


def test_stored_secret_does_not_follow_a_new_address(admin):
    moved = {"github.main.api_url": "http://elsewhere.invalid"}
    assert "Type this secret again" in save(admin, ACCOUNT, moved).text
    assert save(admin, ACCOUNT, moved | {"github.main.token": "a-test-token"}).status_code == 302
    configure('models.default.api_key = "the-models-key"')
    assert save(admin, "/admin/models/", {"models.eval.base_url": "http://elsewhere.invalid"}).status_code == 400


def test_variable_for_preparing_is_added_kept_and_removed(admin):
    def variables():
        return {name: value.get_secret_value() for name, value in settings_of("widgets")[0].prepare_env.items()}

    first, second = "sources.widgets.prepare_env[0]", "sources.widgets.prepare_env[1]"
    assert "Give it a name" in save(admin, SOURCE, {first: "one-secret"}).text
    save(admin, SOURCE, {f"{first}:name": "ONE", first: "one-secret"})
    assert "already in the list" in save(admin, SOURCE, {f"{second}:name": "ONE", second: "two-secret"}).text
    save(admin, SOURCE, {f"{second}:name": "TWO", second: "two-secret"})
    assert variables() == {"ONE": "one-secret", "TWO": "two-secret"}
    save(admin, SOURCE, {f"{first}:drop": "on"})
    assert variables() == {"TWO": "two-secret"}


def test_plain_variables_are_shown_added_changed_and_removed(admin):
    configure('sources.widgets.env = { CI = true, EMPTY = "", PORT = 8080, TZ = "UTC" }')
    given = {"CI": "true", "EMPTY": "", "PORT": "8080", "TZ": "UTC"}
    rows = [f"sources.widgets.env[{number}]" for number in range(5)]
    form = Form(admin.get(SOURCE))
    assert {form.values[f"{row}:name"]: form.values[row] for row in rows[:4]} == given
    form.send({f"{rows[4]}:name": "NODE_ENV", rows[4]: " test "})
    assert settings_of("widgets")[0].env == given | {"NODE_ENV": "test"}
    save(admin, SOURCE, {f"{rows[0]}:drop": "on", f"{rows[1]}:name": "BLANK", rows[2]: "", rows[3]: "80"})
    assert settings_of("widgets")[0].env == {"BLANK": "", "NODE_ENV": "", "PORT": "80", "TZ": "UTC"}
    save(admin, SOURCE, {f"{row}:drop": "on" for row in rows[:4]})
    assert settings_of("widgets")[0].env == {}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("", "Give it a name"), ("PATH", "Directories for PATH"), ("env", "Variables for preparing"), ("A B", "ame")],
)
def test_refused_variable_has_its_cause_in_its_row_and_keeps_the_draft(admin, name, cause):
    row = "sources.widgets.env[0]"
    refused = save(admin, SOURCE, {f"{row}:name": name, row: "typed"})
    [at_fault] = [node for node in refused.context["editor"].root.walk() if node.errors]
    assert (at_fault.name, cause in at_fault.errors[0], Form(refused).values[row]) == (row, True, "typed")
    assert settings_of("widgets")[0].env == {}


def test_directories_for_path_and_downloads_are_saved(admin):
    assert "without a colon" in save(admin, SOURCE, {"sources.widgets.path": "/opt/a:/opt/b"}).text
    save(admin, SOURCE, {"sources.widgets.path": "/opt/node 24/bin\n/opt/go/bin", "sources.widgets.downloads": None})
    saved = settings_of("widgets")[0]
    assert (list(map(str, saved.path)), saved.downloads) == (["/opt/node 24/bin", "/opt/go/bin"], False)


@pytest.mark.parametrize(
    ("name", "cause"), [("widgets", "is taken"), ("", "Give it a name"), ("a/b", "1 to 50"), ("operator", "built-in")]
)
def test_new_source_needs_a_free_and_proper_name(admin, name, cause):
    refused = save(admin, "/admin/sources/new/github/", {"name": name, "new.repository": "acme/gadgets"})
    assert (refused.status_code, cause in refused.text) == (400, True)
    assert Form(refused).values["new.repository"] == "acme/gadgets"
    assert (store.current().names("sources"), settings_of("widgets")[0].repository) == (["widgets"], "acme/widgets")


def test_new_source_leads_to_its_allowed_list(admin):
    typed = {"new.app_id": "cli_1", "new.app_secret": "an-app-secret", "new.works_on": "widgets"}
    typed |= {"name": "chat", "new.domain": "http://feishu.invalid", "new.transport": "websocket"}
    saved = save(admin, "/admin/sources/new/feishu/", typed | {"new.chats[0].id": "oc_1"})
    assert saved.url == "/admin/policy/#policy.sources.chat.allowed"
    assert "policy.sources.chat.admission.oc_1.unlisted_addressed" in Form(admin.get("/admin/policy/")).values


def test_chat_that_is_removed_takes_its_admission_row_along(admin):
    configure(CHAT_SOURCE + '[policy.sources.chat.admission]\noc_1.unlisted_addressed = "explicit"\ndirect = {}')
    assert save(admin, "/admin/sources/chat/", {"sources.chat.chats[0]:drop": "on"}).status_code == 302
    assert list(versions.current().policy.of("chat").admission) == ["direct"]


def test_account_is_removed_only_when_no_source_uses_it(admin):
    configure('github.spare = { api_url = "http://github.invalid", token = "a-spare-token" }')
    for name in ("main", "spare"):
        page = f"/admin/sources/accounts/github/{name}/"
        admin.post(f"{page}remove/", {"basis": Form(admin.get(page)).values["basis"]})
    assert store.current().names("github") == ["main"]
    assert "a-spare-token" not in store.current().secrets
