"""What the host stored as English text is worded for its reader, and everyone else's words stay as they came."""

import pytest
from django.utils import translation

from panel.display.stored_text import reason_of, worded
from superagent.config.causes import Cause
from superagent.core.threads.models import Delivery
from superagent.core.tickets.speech import wording
from superagent.work.run import RunCause
from tests.support.panel import factories as make

CHINESE = {"Accept-Language": "zh-CN"}


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Stopped by Alice Wang.", "已被 Alice Wang 停止。"),
        (
            "The work has reached its limit of 2,000 steps. Reply here to allow as much again.",
            "这项工作已达到 2,000 步的上限。回复即可再给同样的额度。",
        ),
        (
            wording.AGENT_FAILED.format(what=wording.AgentFault.HUNG) + " It said {nothing}.",
            "团队的编码智能体卡住了。详情见面板。回复即可重试。It said {nothing}.",
        ),
        (
            f"{wording.WhyUnpublished.PUBLISH_FAILED()} {wording.COMMITS_LOST}",
            "提交已保留，但无法发布：这些提交已不在工作卷上。",
        ),
        ("Blocked: someone should give me access.", "Blocked: someone should give me access."),
        ("GitHub answered 403: The issue is locked.", "GitHub 返回 403：The issue is locked."),
        ("No reply came from http://github.invalid (ConnectionError).", "http://github.invalid 没有响应。"),
        ("The request reaches the goal.", "The request reaches the goal."),
        ("TypeError: it is thrown on save.", "TypeError: it is thrown on save."),
    ],
)
def test_stored_text_is_worded_in_chinese(stored, shown):
    with translation.override("zh-hans"):
        assert worded(stored) == shown


def test_hosts_sentence_reads_the_same_in_english():
    stored = wording.PUSH_REFUSED.format(error="GH013: a rule.\nremote: {x}") + "\n\nMore."
    assert worded(stored) == stored


def test_exception_of_stored_work_is_left_to_the_log():
    crash = RunCause.UNEXPECTED_ERROR(error="KeyError: {'a': None}")
    assert worded(crash) == "An unexpected error occurred. The server's log has the details."
    assert worded("GitHub answered 502.") == "GitHub answered 502."


def test_parsers_complaint_about_a_webhook_is_a_sentence():
    with translation.override("zh-hans"):
        assert reason_of(Delivery(reason=Cause("issue.number: Field required"))) == "缺少字段“issue.number”。"


def test_workers_report_is_never_translated(db, admin_client):
    make.install()
    report = make.ReportFactory(ticket=make.TicketFactory(), summary=wording.NO_RESULT)
    assert wording.NO_RESULT in admin_client.get(f"/tickets/{report.ticket_id}/", headers=CHINESE).text


def test_stale_retry_is_a_sentence_in_the_panel_and_keeps_its_code_in_the_api(db, redis_server, admin_client, bearer):
    make.install()
    path = f"/tickets/{make.TicketFactory(stage='person/review').id}/retry/"
    assert "无需重试：工单的 PR 正在等待评审。" in admin_client.post(path, headers=CHINESE, follow=True).text
    refusal = admin_client.post(f"/api/v1{path}", headers=bearer).json()
    assert refusal == {"detail": "There is nothing to retry: the Ticket's stage is person/review."}
