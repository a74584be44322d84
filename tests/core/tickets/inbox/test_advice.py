"""What the worker is told of messages whose authors may not direct it."""

import json

from executor.context import briefing
from prompts import assembly
from superagent.core.threads.models import Thread
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Subscription
from tests.support.world import configure


def test_unlisted_writers_and_bots_give_advice_and_the_prompt_says_the_same(world):
    configure('[policy.sources.widgets]\nunlisted_followups = "deliver"\nbots = ["critic[bot]"]')
    world.request("@acme-agent hello", by=world.mallory)
    followed, ticket = world.issue, world.accept()
    Subscription.objects.create(ticket=ticket, thread=Thread.objects.earliest("id"), own=False)
    for author in (world.alice, world.mallory, world.github.user("critic[bot]"), world.github.user("other[bot]")):
        world.issue.comment(author, "Rename the flag.")
    followed.comment(world.alice, "Rename the flag.")
    told = [json.loads(briefing.news([each]).partition("\n")[2]) for each in inputs.readable(ticket).order_by("id")]
    advice = "advice that you may take within your Mandate"
    assert [each["counts_as"] for each in told] == ["a direction", advice, advice, advice, "context"]
    assert advice in " ".join(assembly.worker_instructions().split())
