"""From a chat message to a pull request, through the real SDK."""

import pytest

from superagent.core.threads.models import Trigger
from superagent.demo.standins.model import tool
from tests.support.feishu_team import trigger_of
from tests.support.model_scripts import ANSWER, ASK, FIX, IGNORE, WAIT
from tests.support.world import configure


def test_mention_becomes_a_pull_request_one_reply_and_one_closing_line(world, team):
    request = team.ask()
    world.work()
    world.later()
    (pull,), (reply,) = world.repository.pulls, team.group.said
    assert request.reactions == ["OnIt"]
    assert reply.text == f"The typo is fixed.\n\nReady for review: {world.ticket.pull_request.url}"
    assert reply.parent is request
    assert reply.topic
    assert not any(private in pull.body for private in ["alice", team.alice.id, team.group.id, request.id])

    world.play(*FIX, tool("reply", text="Because it was misspelt."), ANSWER)
    pull.comment(world.alice, "@acme-agent why this change?")
    world.work()
    assert "Because it was misspelt." in pull.comments[-1].body

    world.github.deliver(pull.merge(world.alice))
    world.work()
    world.later()
    assert team.said[1:] == [f"The pull request was merged: {world.ticket.pull_request.url}"]
    assert team.group.said[1].topic == reply.topic
    assert world.ticket.outcome == "merged"


@pytest.mark.slow
def test_question_is_asked_and_answered_in_the_topic(world, team):
    world.play(ASK, ANSWER, ANSWER)
    request = team.ask("@agent why is the greeting odd?")
    world.work()
    (question,) = team.group.said
    assert question.text == f'There are two spellings.\n\n<at user_id="{team.alice.id}"></at> Which one do you want?'

    question.reply(team.mallory, "The French one.")
    world.work()
    assert (world.ticket.stage, len(team.said)) == ("person/answer", 1)

    answer = question.reply(team.alice, "The English one.")
    world.work()
    assert "The English one." in world.worker_calls[-1].text
    result = team.group.said[-1]
    assert (result.text, result.parent, result.topic) == ("Here is the answer.", answer, request.topic)
    assert (world.ticket.outcome, len(team.said)) == ("completed", 2)


@pytest.mark.slow
def test_stop_in_chinese_ends_the_work_without_a_model(world, team):
    world.play(WAIT)
    request = team.ask()
    world.work()
    request.reply(team.mallory, "@agent 停止", in_topic=True)
    assert world.ticket.is_open

    calls = len(world.model.calls)
    stop = request.reply(team.alice, "@agent 停止")
    assert world.ticket.outcome == "stopped"
    world.work("short")
    assert (stop.reactions, team.said, len(world.model.calls)) == (["OK"], [], calls)


@pytest.mark.slow
def test_stop_outside_the_topic_means_the_senders_latest_work(world, team):
    team.ask(), team.ask("@agent another thing")
    world.work("evals")
    team.ask("@agent stop")
    outcomes = Trigger.objects.filter(mandate__isnull=False).order_by("id").values_list("mandate__ticket__outcome")
    assert list(outcomes) == [("",), ("stopped",)]


@pytest.mark.slow
def test_direct_chat_is_answered_in_line_and_takes_a_plain_answer(world, team):
    world.play(ASK, ANSWER)
    direct = team.feishu.direct(team.alice)
    direct.say(team.alice, "why is the greeting odd?")
    world.work()
    direct.say(team.alice, "The English one.")
    world.work()
    assert [message.topic for message in direct.said] == ["", ""]
    assert world.ticket.outcome == "completed"


@pytest.mark.slow
def test_stranger_starts_nothing_unless_the_chats_row_says_so(world, team):
    world.play(route=IGNORE)
    refused = [team.group.say(team.mallory, "@agent fix it"), team.feishu.direct(team.mallory).say(team.mallory, "fix")]
    world.work()
    assert [trigger_of(each).candidate.admission for each in refused] == ["refused", "refused"]
    assert (world.model.calls, team.said, refused[0].reactions) == ([], [], [])

    configure(f'policy.sources.chat.admission.{team.group.id}.unlisted_addressed = "explicit"')
    admitted = team.group.say(team.mallory, "@agent thanks")
    world.work()
    assert admitted.reactions == ["THUMBSUP"]


@pytest.mark.slow
def test_chat_can_work_on_a_repository_of_its_own(world, team):
    world.github.create_repository("acme/gadgets", {"README.md": "Gadgets"})
    configure('[sources.gadgets]\nkind = "github"\naccount = "main"\nrepository = "acme/gadgets"')
    team.set(chats=[{"id": team.group.id, "works_on": "gadgets"}])
    team.ask()
    world.work("evals")
    assert world.ticket.mandate.repository == "acme/gadgets"


@pytest.mark.slow
def test_request_waits_until_the_bot_knows_who_it_is(world, team):
    team.feishu.app_id = team.feishu.bot.app_id = "cli_another"
    team.set(app_id="cli_another")
    request = team.ask()
    assert (request.answer["outcome"], trigger_of(request)) == ("stored", None)
    world.work("short", "evals")
    assert world.ticket.mandate.trigger == trigger_of(request)
