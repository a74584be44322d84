"""A Thread that is the own of two Tickets, and requests for what the agent cannot do."""

import pytest
from django.db import transaction

from superagent.core.declined import Declined
from superagent.core.threads.models import Trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs, ownership
from superagent.core.tickets.lifecycle.reports import file_report
from superagent.core.tickets.models import HELD, Input, Ticket
from superagent.core.tickets.stage import Status
from superagent.demo.standins.model import tool, tools
from superagent.ops.health import needs_a_person
from tests.support.github.reviews import about
from tests.support.model_scripts import ACCEPT, FIX, READY, WAIT, playing
from tests.support.world import configure, reactions

LABEL = "Please add the label `bug` too."
DECLINE = tool("route", action="decline", reason="It asks only for a label.", cannot=["label"])


def owners(text):
    return [each.ticket for each in Input.objects.filter(trigger__text=text, owned=True, state__in=HELD)]


def hand_back(ticket, text):
    with transaction.atomic(), locking.changing(ticket.id) as locked:
        inputs.take_unread(locked)
        ownership.hand_back(locked, ownership.owned_message(locked, Trigger.objects.get(text=text).id), "Other work.")


@pytest.fixture
def two_tickets(world):
    """Both are on the latest issue, and neither worker has started."""
    first = world.accept()
    world.write("Redo the footer too.", "evals")
    hand_back(first, "Redo the footer too.")
    world.work("evals")
    return first, world.ticket


@pytest.mark.slow
def test_second_ticket_on_a_pull_request_neither_answers_nor_wakes_for_the_firsts_messages(world):
    configure('policy.sources.widgets.bots = ["critic[bot]"]')
    why, nit = "Why this spelling?", "Quote the word."
    answers = (about(why, "reply", text="The test says so."), READY, about(nit, "reply", text="No need."), READY)
    first = playing(*FIX, about(LABEL, "hand_back", reason="A label."), READY, *answers)
    second = playing(WAIT, about(why, "reply", text="Me too."), about(nit, "reply", text="Me too."), WAIT)
    routes = iter([ACCEPT, tool("route", action="accept", reason="More.", title="Label it", scope="Only the label.")])

    def script(call):
        if call.tools == ["route"]:
            return next(routes)
        return second(call) if '"ticket": "Label it"' in call.text else first(call)

    world.model.script = script
    world.request()
    world.work()
    [pull] = world.repository.pulls
    pull.review(world.alice, "commented", LABEL)
    world.work()
    assert Ticket.objects.count() == 2

    pull.comment(world.alice, why)
    world.work()
    review = pull.review(world.github.user("critic[bot]"), "commented", "", [("greet.sh", 1, nit)])
    world.work()
    assert world.ticket.steps == 1

    pull.comment(world.alice, f"How is {world.ticket.name} doing?")
    world.work()
    said = [each.body for each in (*pull.comments, *review.comments[0].replies) if each.user == world.github.agent]
    assert [body.splitlines()[-1] for body in said] == ["The test says so.", "No need."]
    assert ["no message of yours" in result for result in world.results[1:]] == [True, True]


def test_message_has_one_owner_and_reaches_the_other_ticket_once_it_is_handed_back(world, two_tickets):
    first, second = two_tickets
    world.write("Use capitals.", "evals")
    assert owners("Use capitals.") == [second]
    with pytest.raises(Declined):
        hand_back(first, "Use capitals.")

    world.play(route=tool("route", action="attach", reason="It is about the greeting.", ticket=first.name))
    hand_back(second, "Use capitals.")
    world.work("evals")
    assert (owners("Use capitals."), Ticket.objects.count()) == ([first], 2)
    assert [each.explicit for each in inputs.readable(first).filter(trigger__text="Use capitals.")] == [True]


def test_answer_goes_to_the_ticket_that_asked_and_closes_no_other_question(world, two_tickets):
    first, second = two_tickets
    for each in (second, first):
        with transaction.atomic(), locking.changing(each.id) as ticket:
            file_report(ticket, Status.WAITING, "There are two.", "Which one?")
    world.write("The usual one.", "evals")
    assert [bool(each.question) for each in Ticket.objects.order_by("id")] == [False, True]
    world.write("The short one.", "evals")
    assert (owners("The usual one."), owners("The short one.")) == ([first], [second])


def test_request_for_what_the_agent_cannot_do_gets_one_line_and_no_ticket(world):
    world.play(route=tool("route", action="decline", reason="@all", cannot=["assign", "label", "@all see x.example"]))
    request = world.request("@acme-agent label this as a bug and assign it to bob")
    world.work("evals", "short")
    assert [said.splitlines()[-1] for said in world.said] == [
        "I can't change labels or assign people. A person has to do that."
    ]
    assert (Ticket.objects.count(), world.decision.reasons, reactions(request)) == (0, ["cannot_do"], [])
    assert (Trigger.objects.get().candidate.debt, needs_a_person.needs()) == ("settled", [])


@pytest.mark.slow
def test_label_in_a_review_is_declined_in_its_thread_unless_the_worker_has_said_so(world):
    merge = "And merge it."
    answer = about(merge, "reply", text="I cannot merge.")
    steps = (*FIX, about(LABEL, "hand_back", reason="A label."), READY, answer)
    world.run(*steps)
    world.play(*steps, tools(tool("hand_back", reason="A merge."), READY), route=DECLINE)
    [pull] = world.repository.pulls
    for words in (LABEL, merge):
        pull.review(world.alice, "commented", "", [("greet.sh", 1, words)])
        world.work()
    tops = [review.comments[0] for review in pull.reviews if review.user == world.alice]
    assert [[reply.body.splitlines()[-1] for reply in top.replies] for top in tops] == [
        ["I can't change labels. A person has to do that."],
        ["I cannot merge."],
    ]
    assert (Ticket.objects.count(), world.ticket.stage) == (1, "person/review")
