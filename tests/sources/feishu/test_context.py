"""What a model sees of a chat, and what it must not."""

import io

import pytest
from PIL import Image

from superagent.core.effects.models import Effect
from superagent.core.threads.models import Correlation
from superagent.demo.standins.feishu import Message
from tests.support import typo_repository
from tests.support.model_scripts import IGNORE


@pytest.mark.slow
def test_eval_sees_the_threads_history_and_nothing_else_of_the_chat(world, team):
    report = team.group.say(team.mallory, "The greeting says Welcom.")
    report.reply(team.alice, "In every language?").reply(team.mallory, "Only in English.")
    report.reply(team.mallory, "My password is hunter2.").recalled = True
    team.group.say(team.mallory, "Salaries are frozen.").reply(team.alice, "Since when?", in_topic=True)
    report.reply(team.alice, "Since Monday.", in_topic=True).reply(team.alice, "@agent fix this")
    world.work("evals")
    conversation = [(said.author, said.text) for said in world.ticket.mandate.snapshot.conversation]
    assert conversation == [
        ("mallory", "The greeting says Welcom."),
        ("alice", "In every language?"),
        ("mallory", "Only in English."),
        ("alice", "Since Monday."),
    ]


@pytest.mark.parametrize("status", [403, 404, 501])
@pytest.mark.slow
def test_work_starts_though_only_replies_can_be_sent(world, team, status):
    team.feishu.fail("GET", "", status, times=None)
    team.feishu.fail("POST", "/reactions$", status, times=None)
    team.ask()
    world.work("evals", "short")
    assert world.ticket.is_open
    assert not Effect.objects.filter(state="pending").exists()


@pytest.mark.slow
def test_images_reach_the_model_and_a_broken_one_is_skipped(world, team):
    Image.new("RGB", (4, 4)).save(gif := io.BytesIO(), "GIF")
    images = [{"tag": "img", "image_key": key} for key in ["img_gif", "img_broken", "img_missing"]]
    post = {"content": [[{"tag": "at", "user_id": "@_user_1"}], images]}
    files = {"img_gif": gif.getvalue(), "img_broken": b"\x89PNG"}
    team.group.send(Message(team.group, team.alice, "post", post, [team.feishu.bot], images=files))
    world.work("evals")
    assert world.calls("route")[0].raw.count(b"data:image/") == 1


def test_linked_issue_gives_context_and_learns_nothing_of_the_chat(world, team):
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    team.ask("@agent fix the typo in the greeting, #1, before the Initech takeover")
    world.work("evals")
    assert Correlation.objects.get(thread=world.ticket.thread).key == "acme/widgets#1"
    assert "Customers are greeted" in world.calls("route")[0].text

    world.play(route=IGNORE)
    issue.comment(world.alice, f"@acme-agent fix the typo in the greeting, as in {world.ticket.name}")
    team.ask("@agent fix the typo in the greeting, #1")
    world.work("evals")
    _, *others = world.calls("route")
    assert len(others) == 2
    assert not any("Initech" in call.text or world.ticket.thread.name in call.text for call in others)
