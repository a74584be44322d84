"""Asking by applying the Source's label, or by assigning the agent."""

from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core.evals.models import Decision
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import Ticket
from tests.support import typo_repository
from tests.support.model_scripts import IGNORE
from tests.support.world import configure


def minutes_ago(minutes):
    return timezone.now().replace(microsecond=0) - timedelta(minutes=minutes)


def test_label_on_a_strangers_issue_is_the_request_of_whoever_applied_it(world):
    issue = world.repository.open_issue(world.mallory, typo_repository.TITLE, typo_repository.REPORT)
    world.github.deliver(issue.label(world.alice, "superagent"))
    world.work("evals", "short")
    mandate = world.ticket.mandate
    [request], [opening] = mandate.request["requests"], mandate.request["conversation"]
    assert (mandate.strength, request["author"]) == ("explicit", "alice")
    assert request["text"].startswith("(Applied the agent's label")
    assert (opening["author"], opening["listed"], opening["text"]) == ("mallory", False, typo_repository.REPORT)
    assert [reaction.content for reaction in issue.reactions] == ["eyes"]


@pytest.mark.parametrize("scope", ["issues", "pulls"])
def test_label_and_assignment_are_each_stored_once(hear, github, issue, alice, scope):
    if scope == "pulls":
        issue.repository.commit("main", {"a": "1"})
        issue.repository.commit("fix", {"a": "2"})
        issue = issue.repository.open_pull(github.agent, "Fix", head="fix")
    acts = issue.label(alice, "SuperAgent") + issue.assign(alice, github.agent)
    assert hear(acts + acts) == ["stored", "stored", "duplicate", "duplicate"]
    assert set(Trigger.objects.values_list("scope", "actor_name", "addressing")) == {(scope, "alice", "mention")}


def test_other_labels_and_assignees_and_removals_ask_for_nothing(hear, github, issue, alice):
    configure('sources.widgets.receive_all = ["issues"]')
    issue.label(alice, "superagent")
    issue.assign(alice, github.agent)
    others = issue.label(alice, "superagent-later") + issue.assign(alice, alice)
    assert hear(others + issue.unlabel(alice, "superagent") + issue.unassign(alice, github.agent)) == ["filtered"] * 4


@pytest.mark.parametrize(("label", "outcomes"), [("", ["filtered", "filtered"]), ("Für Agent", ["filtered", "stored"])])
def test_label_can_be_another_or_none(hear, issue, alice, label, outcomes):
    configure(f'sources.widgets.label = "{label}"')
    assert hear(issue.label(alice, "superagent") + issue.label(alice, "FÜR AGENT")) == outcomes


def test_agents_own_label_and_assignment_ask_for_nothing(hear, github, issue):
    acts = issue.label(github.agent, "superagent") + issue.assign(github.agent, github.agent)
    assert hear(acts) == ["filtered", "filtered"]


def test_label_named_stop_stops_nothing(hear, issue, alice):
    configure('sources.widgets.label = "stop"')
    issue.edit(alice, body="stop")
    assert hear(issue.label(alice, "stop")) == ["stored"]
    assert Candidate.objects.get().state == "waiting"


@pytest.mark.parametrize("body", [typo_repository.REPORT, "@acme-agent please fix this"])
def test_issue_opened_with_the_label_gives_one_ticket(world, body):
    world.repository.open_issue(world.alice, typo_repository.TITLE, body, labels=["superagent"])
    world.work("evals")
    assert Ticket.objects.count() == 1


def test_label_that_arrives_after_the_mention_was_accepted_joins_its_ticket(world):
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, "@acme-agent please fix this")
    world.work("evals")
    world.github.deliver(issue.label(world.alice, "superagent"))
    world.work("evals")
    assert Ticket.objects.get().inputs.filter(owned=True).count() == 2


def test_label_from_a_strangers_template_is_refused_and_does_not_hide_the_issue(world):
    issue = world.repository.open_issue(
        world.mallory, typo_repository.TITLE, typo_repository.REPORT, labels=["superagent"]
    )
    world.work("evals")
    assert (Decision.objects.get().reasons, world.model.calls) == (["gate_refused", "unlisted_addressed"], [])
    world.github.deliver(issue.unlabel(world.alice, "superagent") + issue.label(world.alice, "superagent"))
    world.work("evals")
    assert [said["text"] for said in world.ticket.mandate.request["conversation"]] == [typo_repository.REPORT]


def test_bots_label_is_never_explicit(world):
    configure('policy.sources.widgets = { allowed = ["alice", "other[bot]"], bots = ["triage[bot]"] }')
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    for bot in ["triage[bot]", "other[bot]"]:
        world.github.deliver(issue.label(world.github.user(bot), "superagent"))
        issue.unlabel(world.alice, "superagent")
    world.work("evals")
    assert list(Candidate.objects.order_by("pk").values_list("admission", flat=True)) == ["inferred", "refused"]
    assert not Ticket.objects.exists()


def test_stop_covers_an_earlier_label_but_not_one_applied_again_after_it(world):
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    delayed = issue.label(world.alice, "superagent", at=minutes_ago(2))
    issue.comment(world.alice, "@acme-agent stop", at=minutes_ago(1))
    world.github.deliver(delayed)
    world.work("evals")
    assert not Ticket.objects.exists()
    world.github.deliver(issue.unlabel(world.alice, "superagent") + issue.label(world.alice, "superagent"))
    world.work("evals")
    assert world.ticket.is_open


def test_age_of_a_request_is_that_of_the_label_and_not_of_the_issue(world):
    world.play(route=IGNORE)
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    issue.created_at = "2020-01-01T00:00:00Z"
    world.github.deliver(issue.label(world.alice, "superagent", at=minutes_ago(25 * 60)))
    world.github.deliver(issue.assign(world.alice, world.github.agent))
    world.work("evals")
    assert [each.reasons for each in Decision.objects.order_by("id")] == [["too_old"], ["no_work_requested"]]


def test_issue_opened_with_the_label_is_not_also_taken_unasked(world):
    configure('sources.widgets.receive_all = ["issues"]\npolicy.mode = "auto"')
    world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT, labels=["superagent"])
    world.work("evals")
    assert [ticket.mandate.strength for ticket in Ticket.objects.all()] == ["explicit"]
