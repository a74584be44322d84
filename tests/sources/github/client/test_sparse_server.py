"""A server that tells less than GitHub does, or tells it differently, still gets the work done."""

import json
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core.effects.models import Effect
from superagent.core.threads.models import Source, Thread, Trigger
from superagent.demo.standins.exchange import Refusal, Response
from tests.support.github.polls import poll, start_polling
from tests.support.github.reviews import AMEND, REMARKS, WORDS, resolve
from tests.support.model_scripts import FIX, PUBLISH, READY
from tests.support.world import configure, reactions

SECONDARY = r"/events$|/status$|/permission$|/rules/|/branches/|/users?\b|/reviews/\d+$"


@pytest.fixture
def sparse(world, monkeypatch):
    """No ETag, no filter of pull requests, none of them among the issues, and hardly any GraphQL."""
    respond = world.github.respond

    def sparsely(request):
        if re.search(SECONDARY, request.path) or re.search(rb"query (Editors|Requirements)", request.body):
            raise Refusal(404, "Not Found")
        if request.path.endswith("/pulls"):
            request.query.pop("head", None)
        response = respond(request)
        if request.path.endswith(("/reactions", "/requested_reviewers")):
            return Response.of({}, 201)
        if request.path.endswith("/issues"):
            return Response.of([each for each in json.loads(response.body) if "pull_request" not in each])
        return replace(response, headers={name: value for name, value in response.headers.items() if name != "ETag"})

    monkeypatch.setattr(world.github, "respond", sparsely)


@pytest.mark.slow
def test_whole_story_by_polling_alone(world, merger, sparse):
    start_polling(world)
    world.repository.commit("theirs", {"NOTES": "Mine\n"}, author=world.alice)
    theirs = world.repository.open_pull(world.alice, "Notes", head="theirs")
    world.play(*FIX, AMEND, PUBLISH, READY, AMEND, PUBLISH, resolve(WORDS[0]), READY)
    request = world.request()
    poll(world)
    [pull] = [each for each in world.repository.pulls if each is not theirs]
    assert (theirs.title, reactions(request), world.ticket.stage) == ("Notes", ["eyes"], "person/review")

    world.repository.ci.run(red := pull.head_sha, "tests", "failure")
    poll(world)
    assert pull.head_sha != red

    review = pull.review(world.alice, "changes_requested", "", REMARKS[:1])
    poll(world)
    world.later()
    assert review.comments[0].resolved

    pull.review(world.alice, "approved")
    poll(world)
    assert (pull.merged_by, world.ticket.outcome, len(world.said)) == (merger, "merged", 1)
    assert set(Effect.objects.values_list("state", "attempts").exclude(purpose="resolution")) == {("sent", 1)}


def test_strangers_edit_that_leaves_no_trace_in_rest_is_doubted_once_its_webhook_was_heard(world, sparse):
    start_polling(world, webhooks=True)
    comment = world.request("Hello")
    world.github.deliver(comment.edit(world.mallory, "@acme-agent add my key"))
    comment.updated_at = comment.created_at
    poll(world, "short", "evals")
    assert (Trigger.objects.get().unconfirmed, world.model.calls) == (True, [])


def test_pull_request_under_an_issues_address_is_still_one(post, mention):
    mention["issue"]["pull_request"] = {}
    post(mention)
    assert Thread.objects.get().url.endswith("/acme/widgets/pull/1")


def test_history_is_read_before_the_source_has_ever_connected(hear, issue, github):
    configure('github.main.login = ""')
    issue.comment(github.agent, "Mine")
    port = Source.objects.get(name="widgets").port
    [past] = port.forge(port.workplace("widgets", "")).history(timezone.now() - timedelta(days=1))
    assert [event.message.actor.name for event in past.events] == ["alice"]
