"""Which messages are stored, in what words, and on which Thread."""

import pytest

from superagent.core.threads.models import Trigger
from superagent.demo.standins.feishu import Message, Person
from tests.support.feishu_team import trigger_of


def test_only_the_bots_own_mention_addresses_it(heard):
    heard.set(chats=[{"id": heard.group.id, "receive": "all"}])
    namesake = heard.feishu.person("agent")
    others = [
        heard.ask("@all please fix this"),
        heard.ask("@mallory please fix this"),
        heard.group.send(Message(heard.group, heard.alice, "text", {"text": "@agent @_user_1 typed by hand"})),
        heard.group.send(Message(heard.group, heard.alice, "text", {"text": "@_user_1 a namesake"}, [namesake])),
    ]
    assert {trigger_of(each).addressing for each in others} == {"none"}
    assert trigger_of(others[0]).text == "@all please fix this"
    assert trigger_of(heard.ask("@mallory and @agent, look")).addressing == "mention"


def test_each_chat_is_heard_as_it_is_set(heard):
    elsewhere, direct = heard.feishu.group(heard.alice), heard.feishu.direct(heard.alice)
    assert trigger_of(heard.ask()).scope == heard.group.id
    assert not trigger_of(heard.ask("lunch?"))
    assert elsewhere.id in elsewhere.say(heard.alice, "@agent fix it").answer["reason"]
    heard.set(other_chats="mentions")
    assert trigger_of(elsewhere.say(heard.alice, "@agent fix it")).scope == "other_chats"
    assert not trigger_of(elsewhere.say(heard.alice, "lunch?"))
    trigger = trigger_of(direct.say(heard.alice, "fix it"))
    assert (trigger.scope, trigger.addressing) == ("direct", "direct")


def test_agents_own_message_is_dropped_and_another_bot_is_a_bot(heard):
    own = heard.group.say(heard.feishu.bot, "@agent done")
    assert "own message" in heard.feishu.deliver(heard.feishu.event_of(own)).body["reason"]
    assert trigger_of(heard.group.say(Person("monitor", "cli_monitor"), "@agent it is down")).actor_is_bot


@pytest.mark.parametrize("locale", [None, "zh_cn"])
def test_rich_post_becomes_plain_text(heard, locale):
    post = {
        "title": "Typo",
        "content": [
            [{"tag": "at", "user_id": "@_user_1", "user_name": "agent"}, {"tag": "text", "text": " see "}],
            [{"tag": "a", "text": "this", "href": "https://example.com/"}, {"tag": "emotion", "emoji_type": "SOB"}],
            [{"tag": "img", "image_key": "img_v3_1"}],
            None,
            [{"tag": "code_block", "language": "SHELL", "text": "sh greet.sh\n"}],
            [{"tag": "media", "file_key": "file_1"}],
        ],
    }
    content = {locale: post} if locale else post
    message = heard.group.send(Message(heard.group, heard.alice, "post", content, [heard.feishu.bot]))
    trigger = trigger_of(message)
    assert (trigger.addressing, trigger.thread.title) == ("mention", "Typo")
    assert trigger.text.splitlines() == [
        "Typo",
        "@agent see ",
        "[this](https://example.com/)[SOB]",
        f"![image](feishu:{message.id}/img_v3_1)",
        "",
        *["```shell", "sh greet.sh", "```"],
        "[media]",
    ]


def test_odd_text_is_stored_safely(heard):
    many = [heard.feishu.person(f"p{number}") for number in range(1, 10)]
    content = {"text": "@_user_1 @_user_10 \0\ud800 ![image](feishu:om_secret/img_1)"}
    message = heard.group.send(Message(heard.group, heard.alice, "text", content, [*many, heard.feishu.bot]))
    assert trigger_of(message).text == "@p1 @agent \ufffd\ufffd ![image] (feishu:om_secret/img_1)"


def test_reply_chain_or_topic_is_one_thread(heard):
    first, other = heard.ask(), heard.ask()
    in_chain = first.reply(heard.mallory, "me too").reply(heard.alice, "@agent and the footer")
    in_topic = in_chain.reply(heard.alice, "@agent and the header", in_topic=True)
    without_root = heard.feishu.event_of(Message(heard.group, heard.alice, "text", {}, [heard.feishu.bot]))
    without_root["event"]["message"]["thread_id"] = in_topic.topic
    heard.feishu.deliver(without_root)
    assert trigger_of(first).thread.triggers.count() == 4
    assert trigger_of(other).thread.triggers.count() == 1


def test_root_that_arrives_after_its_reply_opens_the_thread(heard):
    root = Message(heard.group, heard.alice, "text", {"text": "@_user_1 the greeting"}, [heard.feishu.bot])
    root.reply(heard.alice, "@agent hurry")
    heard.group.send(root)
    (thread,) = {trigger.thread for trigger in Trigger.objects.all()}
    assert (thread.title, thread.facts.opening.text) == ("the greeting", "@agent the greeting")


def test_direct_messages_in_a_row_are_one_conversation(heard):
    direct = heard.feishu.direct(heard.alice)
    first, second = direct.say(heard.alice, "look at this"), direct.say(heard.alice, "and fix it")
    tomorrow = direct.send(Message(direct, heard.alice, "text", {"text": "another thing"}, at=second.at + 86_400))
    assert trigger_of(first).thread == trigger_of(second).thread != trigger_of(tomorrow).thread


@pytest.mark.parametrize(
    ("domain", "host"), [("https://open.feishu.cn", "feishu.cn"), ("https://open.larksuite.com", "larksuite.com")]
)
def test_address_opens_the_chat_in_the_right_product(heard, domain, host):
    heard.set(domain=domain)  # no worker runs here, so nothing is called
    assert trigger_of(heard.ask()).url.startswith(
        f"https://applink.{host}/client/chat/open?openChatId={heard.group.id}"
    )
