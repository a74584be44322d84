"""Feishu's free plan has 10,000 API calls a month."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from policy import versions
from sources.feishu.long_connection import catch_ups
from sources.feishu.polling import Cursor
from sources.feishu.setup.diagnostics import FeishuDiagnostics
from superagent.core import polling
from superagent.core.ports.diagnostics import ProbeTopic
from superagent.core.threads.models import Position
from superagent.demo.configuration import github_tables
from superagent.demo.standins.feishu import Message
from superagent.ops.health import system_problems
from superagent.work.models import Hold, Work
from superagent.work.run import run_row
from tests.support.feishu_team import Team, trigger_of
from tests.support.world import configure

HOUR, DAY = timedelta(hours=1), timedelta(days=1)


@pytest.fixture
def team(world, feishu):
    """A team that has left `poll_seconds` alone."""
    configure(github_tables(world.github))
    configure((team := Team(feishu)).tables.replace("poll_seconds = 0", ""))
    feishu.webhook_url = f"{world.url}/webhooks/feishu/chat/"
    world.work("short")
    return team


def pass_time(span):
    Work.objects.update(due_at=F("due_at") - span, scheduled_at=F("scheduled_at") - span)
    Hold.objects.update(until=F("until") - span)


def calls_during(span, team):
    """Run the Source's own work whenever it is due, and count the calls that the tenant pays for."""
    before, works = team.feishu.tenant.calls_left, Work.objects.filter(key="chat").order_by("due_at")
    while (wait := max(works.first().due_at - timezone.now(), timedelta())) <= span:
        pass_time(wait)
        span -= wait
        run_row(works.first().kind, "chat")
    return before - team.feishu.tenant.calls_left


@pytest.mark.slow
def test_idle_installation_with_twenty_chats_and_a_sync_makes_4080_calls_a_month(world, team):
    chats = [team.group, *(team.feishu.group(team.alice) for _ in range(19))]
    team.set(chats=[{"id": each.id} for each in chats], alert_chat=team.group.id)
    configure(f'policy.sources.chat.sync = "chat:{team.group.id}"')
    world.work("short")
    before = team.feishu.tenant.calls_left
    run_row("alert", "problems")
    team.group.members.append(carol := team.feishu.person("carol"))
    team.group.say(carol, "@agent hello")
    world.work("short")
    assert before - team.feishu.tenant.calls_left == 1  # the newcomer's name
    assert calls_during(30 * DAY + timedelta(minutes=10), team) == 4080


@pytest.mark.slow
def test_what_feishu_refuses_for_good_is_tried_seldom(world, team):
    team.feishu.tenant.scopes -= {"im:chat.members:read", "im:message:readonly"}
    configure(f'policy.sources.chat.sync = "chat:{team.group.id}"')
    assert calls_during(DAY, team) < 40
    assert calls_during(DAY, team) < 16


def test_interval_of_the_former_default_is_replaced_and_a_failed_poll_is_soon_repeated(world, team):
    Position.objects.filter(source="chat").update(seconds=300)
    team.feishu.webhook_url = None
    missed = team.ask()
    team.feishu.fail("GET", "/messages$")
    polling.catch_up()
    assert calls_during(timedelta(minutes=2), team) == 1
    assert trigger_of(missed)
    assert (Position.objects.get(source="chat").seconds, calls_during(11 * HOUR, team)) == (43_200, 0)


@pytest.mark.slow
def test_listing_a_chat_does_not_bring_back_what_was_ignored_there(world, team):
    other, long_ago = team.feishu.group(team.alice), timezone.now() - 5 * HOUR
    position = Position.objects.get(source="chat")
    cursor = Cursor.model_validate_json(position.cursor).model_copy(update={"at": long_ago})
    Position.objects.filter(source="chat").update(started_at=long_ago, cursor=cursor.model_dump_json())
    team.feishu.webhook_url, words = None, {"text": "@_user_1 fix it"}
    at = (long_ago + HOUR).timestamp()
    ignored, missed = (
        Message(each, team.alice, "text", words, [team.feishu.bot], at=at) for each in (other, team.group)
    )
    other.send(ignored)
    team.group.send(missed)
    team.set(chats=[{"id": team.group.id}, {"id": other.id}])
    world.work("short")
    assert (bool(trigger_of(ignored)), bool(trigger_of(missed))) == (False, True)


def test_flapping_connection_polls_a_few_times_and_then_at_a_pace(team):
    assert [catch_ups.catch_up_if_allowed("chat") for _ in range(20)] == [True] * 5 + [False] * 15
    pass_time(catch_ups.SPACING_PER_CHAT)
    assert [catch_ups.catch_up_if_allowed("chat") for _ in range(2)] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize("prompt", ["event", "interval"])
def test_leaver_is_dropped_at_once_or_within_a_quarter_of_an_hour(world, team, prompt):
    staff = team.feishu.group(team.alice, team.mallory)
    configure(f'policy.sources.chat.sync = "chat:{staff.id}"')
    world.work("short")
    staff.members.remove(team.mallory)
    if prompt == "event":
        team.feishu.deliver(team.feishu.event("im.chat.member.user.deleted_v1", {"chat_id": staff.id}))
    else:
        pass_time(timedelta(minutes=16))
    world.work("short")
    assert list(versions.current().policy.of("chat").synced) == [team.alice.id]


def test_spent_quota_is_one_named_problem_and_all_calls_wait_together(world, team):
    def named():
        return [each for each in system_problems.problems() if "99991403" in each.what + each.remedy]

    feishu, team.feishu.tenant.calls_left = team.feishu, 0
    request = team.ask()
    configure(f'policy.sources.chat.sync = "chat:{team.group.id}"')
    world.work("evals", "short")
    before = len(feishu.requests)
    calls_during(HOUR + timedelta(minutes=1), team)
    assert len(feishu.requests) - before == 4
    [problem] = named()
    assert "Upgrade the tenant's plan" in problem.remedy
    assert "Upgrade the tenant's plan" in next(FeishuDiagnostics().probe(ProbeTopic.ACCESS, "chat")).detail

    feishu.tenant.calls_left = 100
    world.later("short")
    assert (request.reactions, named()) == (["OnIt"], [])
