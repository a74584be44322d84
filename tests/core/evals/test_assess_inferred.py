"""Work that nobody asked the agent for."""

import pytest

from superagent.core.evals.models import Decision
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person, system_problems
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.model_scripts import ACCEPT, FIX, IGNORE, assessed
from tests.support.world import configure


def test_observe_records_a_would_accept_and_does_nothing(world):
    world.report_unasked(mode="observe")
    decision = world.decision
    assert (decision.kind, decision.would_accept, decision.rules) == ("ignore", True, ["copy"])
    assert not Ticket.objects.exists()
    assert not world.github.writes


def test_auto_does_the_work_with_no_reaction_and_no_acknowledgement(world):
    world.play(tool("acknowledge", text="On it."), *FIX)
    world.report_unasked()
    mandate = world.ticket.mandate
    assert (mandate.strength, mandate.basis, mandate.rules) == ("inferred", "listed_unaddressed", ["copy"])
    assert "Nothing was posted" in world.results[0]
    [said] = world.said
    assert world.repository.pulls[0].html_url in said
    assert not world.issue.reactions


def test_inferred_work_is_dropped_in_silence(world):
    world.play(tool("report", status="dropped", summary="It needs a product decision."))
    world.report_unasked()
    assert world.ticket.outcome == "dropped"
    assert not world.github.writes


@pytest.mark.parametrize(
    ("toml", "reasons"),
    [
        ('policy.sources.widgets.mode = "off"', ["gate_refused", "mode_off"]),
        (
            'policy.sources.widgets.admission.issues.listed_unaddressed = "ignore"',
            ["gate_refused", "listed_unaddressed"],
        ),
        ('policy.rules = [{ id = "a", name = "A", instruction = "Any.", enabled = false }]', ["no_rule_matched"]),
    ],
    ids=["the Source's mode", "the cell", "no enabled rule"],
)
def test_policy_can_rule_it_out_before_any_model_is_asked(world, toml, reasons):
    configure(toml)
    world.report_unasked()
    assert world.decision.reasons == reasons
    assert not world.model.calls


def test_model_is_told_the_enabled_rules_and_no_others(world):
    configure("""policy.rules = [
        { id = "docs", name = "Docs", instruction = "Broken links." },
        { id = "old", name = "Old", instruction = "Retired wording.", enabled = false },
    ]""")
    world.report_unasked("evals")
    [call] = world.calls("assess")
    assert call.schema("assess")["properties"]["rules"]["items"]["properties"]["id"]["enum"] == ["docs"]
    assert ("Broken links." in call.text, "Retired" in call.text) == (True, False)


def test_quotation_from_another_thread_is_no_evidence(world, monkeypatch):
    world.repository.open_issue(world.alice, "Elsewhere", "Please rewrite it all")
    monkeypatch.setattr(typo_repository, "REPORT", "See #1")
    world.play(assess=assessed(intent_evidence=["Please rewrite it all"]))
    world.report_unasked()
    assert "Please rewrite it all" in world.calls("assess")[0].text
    assert (world.decision.reasons, world.decision.would_accept) == (["no_intent_evidence"], False)


@pytest.mark.parametrize(
    "answer",
    [
        assessed(rules=[{"id": "copy", "matched": True}, {"id": "everything", "matched": True}]),
        assessed(about_this_project="no"),
        assessed(duplicate_of="no-such-ticket-7"),
        ACCEPT,
    ],
    ids=["unknown rule", "no boolean", "unknown Ticket", "routed instead"],
)
def test_invalid_assessment_never_becomes_an_accept(world, answer):
    world.play(assess=answer)
    world.report_unasked()
    assert not Decision.objects.exists()
    assert "refused" in Work.objects.get().error


@pytest.mark.slow
def test_assessments_that_keep_failing_trouble_no_requester_and_show_as_one_problem(world):
    world.play(assess=ACCEPT)
    for _ in range(3):
        world.report_unasked()
    world.later()
    world.later()
    assert [each.kind for each in Decision.objects.all()] == ["unavailable"] * 3
    assert not world.github.writes
    assert not needs_a_person.needs()
    assert sum("no usable answer" in problem.what for problem in system_problems.problems()) == 1


@pytest.mark.slow
def test_inferred_message_borrows_no_strength_from_an_explicit_one_beside_it(world):
    configure('sources.widgets.receive_all = ["issues"]')
    world.play(route=IGNORE)
    world.request("Thanks, @acme-agent")
    world.work("evals")
    decided = [(each.triggers.get().scope, each.would_accept) for each in Decision.objects.order_by("id")]
    assert decided == [("comments", False), ("issues", True)]
    assert not Ticket.objects.exists()


def test_listed_bot_that_mentions_the_agent_is_only_assessed(world):
    configure('policy.sources.widgets.bots = ["alice"]')
    world.request()
    world.work()
    assert (len(world.calls("assess")), world.calls("route")) == (1, [])
    assert world.decision.would_accept


def test_bots_request_that_started_a_ticket_is_not_assessed_again(world):
    """No Ticket owns a bot's message, so only the accept takes it out of the queue."""
    configure('policy = { mode = "auto", sources.widgets.bots = ["alice"] }')
    world.play(*FIX)
    world.request()
    world.work()
    assert world.ticket.mandate.trigger.candidate.state == "decided"
    assert (len(world.calls("assess")), Ticket.objects.count()) == (1, 1)
