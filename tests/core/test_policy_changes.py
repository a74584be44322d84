"""What a new Policy does to work that an older one allowed."""

import pytest

from policy.models import PolicyVersion
from superagent.core.tickets.models import Input, Ticket
from superagent.demo.standins.model import tool
from tests.support.model_scripts import ANSWER, ASK, WAIT, shell
from tests.support.world import configure, in_thread

ONLY_MALLORY = 'policy.sources.widgets.allowed = ["mallory"]'


def notices(ticket):
    return list(ticket.inputs.filter(kind=Input.Kind.POLICY).values_list("note", flat=True))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("toml", "explicit", "inferred"),
    [
        ('policy.sources.widgets.allowed = ["alice", "bob"]', None, None),
        ('policy.mode = "observe"', None, "may no longer start work"),
        ('policy.rules = [{ id = "copy", name = "Copy", instruction = "Headings only." }]', None, "A rule"),
        (ONLY_MALLORY, "no longer allowed", "no longer allowed"),
    ],
    ids=["harmless", "mode", "rule", "requester"],
)
def test_only_affected_tickets_get_a_notice_once_and_none_is_cancelled(world, toml, explicit, inferred):
    asked = world.accept()
    world.report_unasked("evals")
    configure(toml)
    configure('policy.sources.widgets.bots = ["lint"]')
    for ticket, words in [(asked, explicit), (world.ticket, inferred)]:
        assert [words in note for note in notices(ticket)] == ([True] if words else [])
    assert [(each.is_open, each.mandate.status) for each in Ticket.objects.all()] == [(True, "active")] * 2


def test_save_that_changes_nothing_makes_no_version(world):
    configure('policy.sources.widgets.allowed = ["@Alice"]\npolicy.mode = "OBSERVE"')
    assert PolicyVersion.objects.count() == 1


def test_running_worker_reads_the_notice_at_its_next_step_and_may_finish(world):
    def remove_alice(call):
        in_thread(configure, ONLY_MALLORY)
        return shell("true")

    ticket = world.run(remove_alice, ANSWER)
    assert ["Start nothing new" in call.text for call in world.worker_calls] == [False, True]
    assert (ticket.outcome, len(world.said)) == ("completed", 1)


def test_notice_does_not_wake_a_ticket_that_waits_for_a_person(world):
    world.run(ASK)
    configure(ONLY_MALLORY)
    world.work()
    assert (len(world.worker_calls), world.ticket.stage) == (1, "person/answer")


def test_explicit_message_resumes_an_ended_ticket_with_its_history_and_its_mandate(world):
    first = world.run(ANSWER, tool("report", status="ready", summary="Twice, yes."))
    configure('policy.sources.widgets.allowed = ["alice", "mallory"]')
    world.write("So it is read twice?", by=world.mallory)
    assert (world.ticket, world.ticket.mandate.policy_version_id) == (first, 1)
    assert (len(world.calls("route")), world.said[-1].endswith("Twice, yes.")) == (1, True)


def test_mandate_that_fails_revalidation_is_revoked_and_the_message_gets_its_own_eval(world):
    first = world.run(ANSWER)
    configure(ONLY_MALLORY)
    world.write("@acme-agent go on", "evals", by=world.mallory)
    old = Ticket.objects.get(id=first.id)
    assert (old.outcome, old.mandate.status) == ("completed", "revoked")
    assert (world.ticket.mandate.trigger.actor_name, world.ticket.mandate.policy_version_id) == ("mallory", 2)


def test_inferred_ticket_is_not_resumed_once_the_mode_has_left_auto(world):
    world.play(ANSWER, WAIT)
    world.report_unasked()
    configure('policy.mode = "observe"')
    world.write("@acme-agent go on", "evals")
    mandates = [(each.mandate.strength, each.mandate.status) for each in Ticket.objects.order_by("id")]
    assert mandates == [("inferred", "revoked"), ("explicit", "active")]


def test_stranger_resumes_nothing(world):
    configure('policy.sources.widgets.unlisted_followups = "deliver"')
    world.run(ANSWER)
    world.write("@acme-agent go on", by=world.mallory)
    assert (Ticket.objects.get().outcome, len(world.worker_calls)) == ("completed", 1)
