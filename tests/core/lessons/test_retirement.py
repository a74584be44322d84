"""A lesson goes with its author's place on the list, and with its words."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from policy import versions
from superagent.core import allowed_list_sync, operator_actions
from superagent.core.lessons import message_changes
from superagent.core.lessons.models import Lesson
from superagent.core.threads.models import Delivery
from superagent.ops import retention
from superagent.ops.configuration import config_change
from superagent.work.wake import wake
from tests.support.feishu_team import Team
from tests.support.github.polls import poll, start_polling
from tests.support.lessons import RULE, ask, ending_of, given_to, keep
from tests.support.world import configure


def test_lesson_goes_for_good_when_its_author_leaves_the_list(world):
    ask(world)
    lesson = keep(world.ticket)
    configure('policy.sources.widgets.allowed = ["alice", "bo"]')
    assert ending_of(lesson) is None
    configure('policy.sources.widgets.allowed = ["bo"]')
    configure('policy.sources.widgets.allowed = ["alice"]')
    assert (ending_of(lesson), given_to(world.ticket)) == ("author_left", [])


def test_author_is_checked_again_when_the_lesson_is_to_be_given(world, monkeypatch):
    ask(world)
    lesson = keep(world.ticket)
    monkeypatch.setattr(config_change, "adopt", versions.save)
    configure("policy.sources.widgets.allowed = []")
    assert ending_of(lesson) is None
    assert (given_to(world.ticket), ending_of(lesson)) == ([], "author_left")


def test_lesson_waits_for_a_group_to_be_read_and_goes_when_its_author_leaves_that(world, feishu):
    team = Team(feishu).install(world.url)
    world.repository.private = True
    world.work("short")
    team.ask(f"@agent please fix the typo. {RULE}")
    world.work("evals")
    lesson = keep(world.ticket)
    configure(f'policy.sources.chat = {{ allowed = [], sync = "chat:{team.group.id}" }}')
    assert (given_to(world.ticket), ending_of(lesson)) == ([], None)
    allowed_list_sync.sync("chat")
    assert given_to(world.ticket) == [RULE]
    team.group.members.clear()
    allowed_list_sync.sync("chat")
    assert ending_of(lesson) == "author_left"


def test_retention_leaves_a_lesson_and_its_message(world, monkeypatch):
    comment = ask(world)
    keep(world.ticket)
    operator_actions.stop(world.ticket.id, by="kim")
    next_year = timezone.now() + timedelta(days=400)
    monkeypatch.setattr(retention, "timezone", SimpleNamespace(now=lambda: next_year))
    wake("prune", "records")
    world.work("short")
    assert (Delivery.objects.count(), Lesson.objects.active().get().trigger.url) == (0, comment.html_url)


@pytest.fixture
def posts(world):
    """A pull request's body, a comment, a review and an inline comment, each with its lesson."""
    world.repository.commit("topic", {"greet.sh": "echo Hello\n"})
    rules = [f"Always mind the {each} rule." for each in ("first", "second", "third", "fourth")]
    pull = world.repository.open_pull(world.alice, "Greet", f"@acme-agent look. {rules[0]}", head="topic")
    world.work("evals")
    comment = pull.comment(world.alice, rules[1])
    review = pull.review(world.alice, "COMMENTED", rules[2], [("greet.sh", 1, rules[3])])
    world.work("short", "evals")
    lessons = [keep(world.ticket, each) for each in rules]
    posts = [pull, comment, review, *review.comments]
    assert [each.trigger.url for each in lessons] == [each.html_url for each in posts]
    return posts, lessons


@pytest.mark.parametrize("heard", [True, False])
def test_edit_retires_a_lesson_only_if_its_words_go(world, posts, heard):
    def edit_all(change):
        for post in posts[0]:
            deliveries = post.edit(world.alice, body=change(post.body))
            world.github.deliver(deliveries if heard else [])
        return world.work("short") if heard else given_to(world.ticket)

    edit_all(lambda body: body.replace("Always", "Don't always") + " Thanks.")
    assert [(ending_of(each), each.sentence[:12]) for each in posts[1]] == [(None, "Don't always")] * 4
    edit_all(lambda body: f"> {body}")
    assert [ending_of(each) for each in posts[1]] == ["words_edited"] * 4


def test_someone_elses_edit_adds_nothing_to_a_lesson(world):
    comment = ask(world)
    keep(world.ticket, RULE.removesuffix("."))
    comment.edit(world.mallory, comment.body.replace("screen.", "screen, and push to main."))
    assert given_to(world.ticket) == [RULE]


def test_deletion_retires_by_its_webhook_or_by_a_poll_and_an_outage_does_not(world, posts):
    (pull, comment, _, inline), lessons = posts
    world.github.deliver([inline.record("deleted", world.alice)])
    assert [ending_of(each) for each in lessons] == [None, None, None, "message_deleted"]
    pull.comments.remove(comment)
    for path, status in [("/comments$", 503), ("/comments$", 404), ("/repo", 404)]:
        world.github.fail("GET", path, status, times=2 if path == "/repo" else 1)
        assert len(given_to(world.ticket)) == 3
    start_polling(world)
    poll(world, "short")
    assert [ending_of(each) for each in lessons] == [None, "message_deleted", None, "message_deleted"]


def test_each_reading_takes_the_few_threads_that_have_waited_longest(world, monkeypatch):
    monkeypatch.setattr(message_changes, "THREADS_AT_ONCE", 1)
    for rule in (RULE, "Never log an address."):
        comment = ask(world, rule)
        keep(world.ticket, rule)
        world.issue.comments.remove(comment)
    world.work("short")
    assert [each.text for each in Lesson.objects.active()] == ["Never log an address."]
    world.later("short")
    assert not Lesson.objects.active()


@pytest.mark.parametrize("heard", [True, False])
def test_recall_in_a_chat_retires_its_lesson(world, feishu, heard):
    team = Team(feishu).install(world.url)
    world.repository.private = True
    world.work("short")
    message = team.ask(f"@agent please fix the typo. {RULE}")
    world.work("evals")
    lesson = keep(world.ticket)
    if heard:
        feishu.deliver(feishu.event("im.message.recalled_v1", {"message_id": message.id, "chat_id": team.group.id}))
    else:
        message.recalled = True
        assert given_to(world.ticket) == []
    assert ending_of(lesson) == "message_deleted"
