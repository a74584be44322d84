"""What the agent may say."""

from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core.effects.models import Effect
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import say, tool, tools
from superagent.ops.health import needs_a_person
from tests.support.model_scripts import COMMIT, FIX, READY, WAIT
from tests.support.world import configure

ACKNOWLEDGE = tool("acknowledge", text="I'll fix the greeting.")


def answer(text):
    return tool("report", status="ready", summary=text)


@pytest.mark.slow
def test_acknowledgement_is_withdrawn_when_the_result_comes_first(world):
    world.run(ACKNOWLEDGE, *FIX)
    world.later()
    [said] = world.said
    assert "The typo is fixed." in said


def test_acknowledgement_is_held_then_posted_once(world):
    world.run(ACKNOWLEDGE, ACKNOWLEDGE, WAIT)
    assert "already been acknowledged" in world.results[1]
    assert not world.said
    world.later()
    [said] = world.said
    assert said.endswith("I'll fix the greeting.")


@pytest.mark.slow
def test_progress_is_never_posted(world):
    world.run(tool("report", status="progress", summary="Halfway."), *FIX)
    assert len(world.said) == 1
    assert "Halfway" not in world.said[0]


def test_calls_after_the_final_report_are_not_run(world):
    world.run(tools(answer("One."), answer("Two."), COMMIT))
    [said] = world.said
    assert said.endswith("One.")


def test_silent_worker_is_reminded_once_then_fails_aloud(world):
    ticket = world.run(say("All done!"), say("Really, the status is ready."))
    assert len(world.worker_calls) == 2
    assert ticket.stage == "person/failed"
    [said] = world.said
    assert "I couldn't finish this." in said


def test_dropped_request_is_still_answered(world):
    ticket = world.run(tool("report", status="dropped", summary="It was fixed yesterday."))
    assert ticket.outcome == "dropped"
    assert world.said[0].endswith("It was fixed yesterday.")


def test_draft_is_never_awaiting_review(world):
    ticket = world.run(COMMIT, tool("publish", title="Fix", body="", draft=True), READY)
    assert world.repository.pulls[0].draft
    assert ticket.stage != "person/review"


@pytest.mark.slow
def test_publishing_again_makes_a_draft_ready(world):
    ticket = world.run(COMMIT, tool("publish", title="Draft", body="", draft=True), *FIX[1:])
    [pull] = world.repository.pulls
    assert (pull.draft, pull.title, ticket.stage) == (False, "Fix the typo", "person/review")


def test_only_people_in_the_thread_can_be_mentioned(world):
    world.run(answer("@alice, ask @bob or @acme/everyone about `@property`."))
    assert world.said[0].endswith("@alice, ask @\u200bbob or @\u200bacme/everyone about `@property`.")


def test_known_secrets_are_redacted(world):
    text = f"The token is {world.github.token}."
    world.run(tool("reply", text=text), answer(text))
    stored = [effect.payload["text"] for effect in Effect.objects.filter(payload__do="say")]
    assert {said.rpartition("\n")[2] for said in [*world.said, *stored]} == {"The token is [redacted]."}


@pytest.mark.slow
def test_overlong_body_is_shortened_and_keeps_its_marker(world):
    world.run(COMMIT, tool("publish", title="T" * 1000, body="word " * 14_000), READY)
    [pull] = world.repository.pulls
    assert 60_000 < len(pull.body) <= 65_536
    assert "<!-- superagent:" in pull.body
    assert len(pull.title) <= 256


@pytest.mark.slow
@pytest.mark.parametrize("text", ["a\0b", "a\ud800b"], ids=["NUL", "lone surrogate"])
def test_unstorable_characters_from_the_model_are_replaced(world, text):
    world.run(answer(text))
    assert world.said[0].endswith("a\ufffdb")


@pytest.mark.slow
def test_team_can_reword_the_opening_line(world):
    configure('github.main.opening_line = "本消息由自动代理发出。"')
    world.run(answer("好了。"))
    assert world.said[0].startswith("本消息由自动代理发出。\n")


def test_ticket_that_idles_for_an_hour_needs_a_person(world):
    world.run(WAIT)
    assert not needs_a_person.needs()
    Ticket.objects.update(since=timezone.now() - timedelta(minutes=61))
    assert [(need.kind, need.summary) for need in needs_a_person.needs()] == [("idle", "The build is running.")]
