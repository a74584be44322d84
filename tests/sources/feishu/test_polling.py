"""Messages whose events never came are taken from the history."""

from datetime import timedelta

import pytest
from django.utils import timezone

from sources.feishu.polling import Cursor
from superagent.core.threads.models import Position, Trigger
from superagent.demo.standins.feishu import Message
from superagent.ops.health import system_problems
from superagent.ops.keys.resealing import reseal
from superagent.work.models import Work
from tests.support.feishu_team import trigger_of

pytestmark = pytest.mark.slow


@pytest.fixture
def team(team):
    team.set(poll_seconds=300)
    return team


def test_downtime_is_caught_up_once_and_nothing_from_before_the_source(world, team):
    bot, direct = team.feishu.bot, team.feishu.direct(team.alice)
    heard = [team.ask(), direct.say(team.alice, "hello")]
    world.work("evals", "short")
    team.feishu.webhook_url = None
    team.group.send(Message(team.group, team.alice, "text", {"text": "@_user_1 old"}, [bot], at=heard[0].at - 3600))
    team.group.say(bot, "@agent my own words")
    team.ask("@agent taken back").recalled = True
    for _ in range(60):
        team.ask("chatter")
    missed = [team.ask("@agent another"), heard[0].reply(team.alice, "in the topic", in_topic=True)]
    missed.append(direct.say(team.alice, "are you there?"))
    world.later("short")
    world.later("short")
    assert sorted(Trigger.objects.values_list("key", flat=True)) == sorted(each.id for each in heard + missed)
    assert (trigger_of(missed[0]).addressing, trigger_of(missed[0]).text) == ("mention", "@agent another")
    assert trigger_of(missed[1]).thread == trigger_of(heard[0]).thread


def test_missed_stop_stops_the_work(world, team):
    request = team.ask()
    world.work("evals")
    team.feishu.webhook_url = None
    request.reply(team.alice, "@agent 停止", in_topic=True)
    world.later("short")
    assert world.ticket.outcome == "stopped"


def test_chat_that_cannot_be_read_is_a_problem_and_keeps_its_place(world, team):
    other = team.feishu.group(team.alice)
    team.set(chats=[{"id": team.group.id}, {"id": other.id}])
    team.feishu.webhook_url, team.group.has_bot = None, False
    missed, elsewhere = team.ask(), other.say(team.alice, "@agent fix it")
    for _ in range(3):
        world.later("short")
    assert trigger_of(elsewhere)
    assert any("Add the bot to the chat" in problem.remedy for problem in system_problems.problems())

    team.group.has_bot = True
    world.later("short")
    assert trigger_of(missed)


def test_poll_while_the_clock_was_a_day_ahead_skips_no_message(world, team):
    team.feishu.webhook_url = None
    world.work("short")
    missed = team.ask()
    Position.objects.exclude(source="widgets").update(
        cursor=Cursor(at=timezone.now() + timedelta(days=1)).model_dump_json()
    )
    world.later("short")
    assert trigger_of(missed)


def test_poll_waits_for_a_secret_that_was_forgotten(world, team, settings):
    reseal(old="a lost key", new=settings.SECRET_KEY)
    world.later("short")
    assert "app_secret must be entered again" in Work.objects.get(kind="poll", key="chat").error
