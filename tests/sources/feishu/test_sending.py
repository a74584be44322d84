"""Replies: once, in order, within the rate limit, and as words only."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from sources.feishu.channel.channel import FeishuChannel
from superagent.core.effects.models import Effect
from superagent.core.ports.channel import Outgoing
from superagent.core.ports.failures import RetryLater
from superagent.core.tickets.speech import agent_messages
from superagent.demo.standins.feishu import Feishu
from tests.support.feishu_team import trigger_of
from tests.support.world import in_thread

pytestmark = pytest.mark.slow


@pytest.fixture
def asked(team):
    return team.ask()


@pytest.fixture
def tell(world, asked):
    def tell(text="Not now."):
        agent_messages.say_cannot_start(trigger_of(asked), text)
        world.work("short")
        return Effect.objects.get()

    return tell


def replies(feishu):
    return [each for each in feishu.requests if each.path.endswith("/reply")]


def test_reply_whose_answer_was_lost_is_sent_again_under_the_same_uuid(world, team, tell):
    team.feishu.drop("POST", "/reply$", after=True)
    effect = tell()
    world.later("short")
    assert [each.json["uuid"] for each in replies(team.feishu)] == [effect.key.hex] * 2
    assert (team.said, Effect.objects.get().state) == (["Not now."], "sent")


@pytest.mark.parametrize("arrived", [True, False])
def test_once_the_uuid_has_expired_the_reply_is_looked_for(world, team, asked, tell, arrived):
    asked.reply(team.mallory, "Not now.", in_topic=True)
    team.group.say(team.feishu.bot, "Not now.", parent=team.ask("another conversation"))
    team.feishu.fail("POST", "/reply$", 502, after=arrived)
    tell()
    team.feishu.tenant.sent.clear()
    Effect.objects.update(created_at=timezone.now() - timedelta(hours=2))
    world.later("short")
    assert [message.text for message in team.group.said if message.parent is asked] == ["Not now."]
    assert Effect.objects.get().url.endswith(team.group.said[-1].id)


def test_burst_stays_within_five_messages_a_second(team, asked):
    channel = FeishuChannel("chat", trigger_of(asked).thread.key)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: in_thread(channel.send, Outgoing("Hello", key)), "abcdefg"))
    assert [each.status for each in replies(team.feishu)] == [200] * 7


def test_rate_limit_is_waited_out(world, team, tell):
    team.feishu.fail("POST", "/reply$", 429, headers={"x-ogw-ratelimit-reset": "40"})
    assert tell().not_before > timezone.now() + timedelta(seconds=30)
    world.later("short")
    assert team.said == ["Not now."]


def test_words_cannot_mention_anyone_and_long_ones_are_shortened(team, tell):
    tell('<at user_id="all"></at> <AT user_id="ou_1">boss</at> @_all if a < b ' + "长" * 100_000)
    (text,) = team.said
    assert text.startswith('＜at user_id="all">＜/at> ＜AT user_id="ou_1">boss＜/at> @all if a < b 长')
    assert text.endswith("…")


def test_chat_without_topics_gets_a_plain_reply(team, asked, tell):
    team.group.allows_topics = False
    tell()
    assert [(each.parent, each.topic) for each in team.group.said] == [(asked, "")]


def test_answer_to_a_recalled_request_goes_to_the_chat(team, asked, tell):
    asked.recalled = True
    tell()
    assert [each.parent for each in team.group.said] == [None]


def test_missing_scope_fails_the_reply_with_feishus_words(team, tell):
    team.feishu.tenant.scopes.remove("im:message:send_as_bot")
    effect = tell()
    assert effect.state == "failed"
    assert "im:message:send_as_bot" in effect.error


def test_revoked_token_is_replaced(team, tell):
    team.feishu.tenant.tokens.clear()
    assert tell().state == "sent"


def test_wrong_secret_holds_replies_until_it_is_put_right(world, team, tell):
    team.set(app_secret="not the app's secret")
    assert "app_secret" in tell().error
    team.set(app_secret=team.feishu.tenant.app_secret)
    world.later("short")
    assert team.said == ["Not now."]


def test_token_does_not_follow_a_changed_domain(team, asked):
    with Feishu() as other:
        team.set(domain=other.url)
        with pytest.raises(RetryLater):
            FeishuChannel("chat", trigger_of(asked).thread.key).send(Outgoing("Hello", "key"))
    assert [each.headers["Authorization"] for each in other.requests] == [None]
