"""People get Chinese. What is stored has no language, and programs read English."""

import pytest
from django.utils import translation

from sources.github.causes import AccessCause
from sources.github.client import lost_access
from superagent.config.causes import Cause
from superagent.core.threads.models import Source
from superagent.core.tickets.models import MandateEnd
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.health import system_problems
from superagent.ops.setup import checklist_probes
from tests.support.panel import factories
from tests.support.panel.forms import save
from tests.support.world import configure

CHINESE = "zh-CN,zh;q=0.9,en;q=0.8"


@pytest.fixture
def reader(admin_client, redis_server):
    factories.install()
    admin_client.defaults["HTTP_ACCEPT_LANGUAGE"] = CHINESE
    return admin_client


@pytest.mark.parametrize(("asked", "shown"), [(CHINESE, "登录"), ("zh", "登录"), ("de,en;q=0.5", "Sign in")])
def test_page_follows_the_browser(db, client, asked, shown):
    assert f"<title>{shown}" in client.get("/sign-in/", headers={"Accept-Language": asked}).text
    assert translation.get_language() == "en"


def test_switch_wins_over_the_browser(reader):
    assert "<title>工单" in reader.get("/tickets/").text
    reader.post("/language/", {"language": "en"})
    assert "<title>Tickets" in reader.get("/tickets/").text


def test_refusal_is_chinese_in_the_panel_and_english_in_the_api(reader, bearer):
    ticket = factories.TicketFactory(stage="", outcome="merged")
    assert "工单已经结束" in reader.post(f"/tickets/{ticket.id}/stop/", follow=True).text
    refusal = reader.post(f"/api/v1/tickets/{ticket.id}/stop/", headers=bearer)
    assert refusal.json() == {"detail": "The Ticket has already ended (merged)."}


def test_api_ignores_the_switch_too(reader):
    reader.post("/language/", {"language": "zh-hans"})
    response = reader.get("/api/v1/tickets/")
    assert (response["Content-Language"], response.status_code, response.json()["detail"].isascii()) == (
        "en",
        401,
        True,
    )


def test_what_a_chinese_reader_does_is_stored_as_a_code(reader):
    ticket = factories.TicketFactory()
    reader.post(f"/tickets/{ticket.id}/stop/")
    assert MandateEnd.objects.get().reason == "Stopped by admin."
    assert MandateEnd.objects.get().reason.clauses == [{"code": "stopped_by", "by": "admin"}]
    assert "已被 admin 停止。" in reader.get(f"/tickets/{ticket.id}/").text


def test_stored_trouble_is_translated_only_on_the_page(reader):
    what = "The Source widgets cannot reach acme/widgets."
    remedy = Cause(AccessCause.RENEW_TOKEN(), "GitHub said <b>401</b>.")
    lost_access.record_loss("widgets", AccessCause.UNREACHABLE(source="widgets", name="acme/widgets"), remedy)
    for path in ("/", "/sources/widgets/"):
        page = reader.get(path).text
        assert "来源 widgets 无法访问 acme/widgets。" in page
        assert "有效的令牌。GitHub said &lt;b&gt;401" in page
    assert Cause(Source.objects.get(name="widgets").state["trouble"]["what"]) == what
    assert what in [each.what for each in system_problems.problems()]


def test_form_says_in_chinese_what_is_wrong(reader):
    changes = {"execution.max_workers": "17", "execution.ticket_steps": "many", "execution.read_only_paths": "opt"}
    page = save(reader, "/admin/execution/", changes).text
    assert [page.count(cause) for cause in ("不能大于 16", "须为整数", "须为绝对路径")] == [2, 2, 2]


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("github.other.app_id = 1", "填写 App ID 时此项必填"),
        ("execution.daily_usd = 2e6", "不能大于 1000000"),
        ('sources.widgets.repository = "widgets"', "OWNER/NAME，"),
    ],
)
def test_configuration_is_refused_in_the_active_language(reader, toml, said):
    with translation.override("zh-hans"), pytest.raises(BadKeys, match=said):
        configure(toml)


def test_findings_are_worded_line_by_line(db):
    [finding] = checklist_probes.model()
    with translation.override("zh-hans"):
        said = Cause.of_lines([finding.detail, AccessCause.KNOWN_LOGINS(source="widgets", names="alice, bo")]).worded()
    assert said == "尚未配置模型，请添加默认模型。\nwidgets：已在 GitHub 上找到 alice, bo。"


@pytest.mark.parametrize("text", ["", "One.  Two: {three} 100%. ", "A line.\n\nAnother: a, b, c", "Tickets"])
def test_unknown_text_stays_as_it_is(text):
    with translation.override("zh-hans"):
        assert Cause(text).worded() == text
