"""A poll finds what webhooks would have told, once."""

import pytest
from django.db import transaction

from policy import versions
from superagent.core.ports.forge import PullText
from superagent.core.threads.models import Position, Trigger
from superagent.core.threads.thread_store import store_thread
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import pull_requests
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.demo.standins.github.site import stamp
from superagent.ops.health import needs_a_person
from superagent.work.models import Work
from superagent.work.queues import Queue
from superagent.work.run import drain
from superagent.work.wake import wake
from tests.support import typo_repository
from tests.support.github.polls import ago, poll, start_polling
from tests.support.model_scripts import FIX, READY
from tests.support.world import configure, reactions

REQUEST = "@acme-agent please fix this"


def backdated(issue, at):
    issue.created_at = issue.updated_at = stamp(at)
    return issue


def heard():
    return list(Trigger.objects.order_by("id").values_list("actor_name", "text", "unconfirmed"))


def ask_in_every_way(world):
    """Seven requests of alice's, each in a Thread of its own."""
    github, repository, alice = world.github, world.repository, world.alice
    repository.open_issue(alice, "Opened", REQUEST)
    commented, labelled, assigned, edited, amended = (repository.open_issue(alice, title) for title in "ABCDE")
    commented.comment(alice, REQUEST)
    github.deliver(labelled.label(alice, "Superagent") + labelled.label(alice, "bug"))
    github.deliver(assigned.assign(alice, github.agent) + assigned.assign(alice, world.mallory))
    github.deliver(edited.edit(alice, body=REQUEST))
    github.deliver(amended.comment(alice, "Hello").edit(alice, REQUEST))
    repository.commit("fix", {"a": "1"})
    repository.open_pull(alice, "Fix", head="fix").review(alice, "commented", comments=[("a", 1, REQUEST)])


@pytest.mark.slow
def test_request_succeeds_by_polling_alone_up_to_the_merge(world):
    start_polling(world)
    world.play(*FIX, READY)
    request = world.request()
    poll(world)
    [pull] = world.repository.pulls
    assert "Welcome" in world.repository.read(pull.head, "greet.sh")
    assert (reactions(request), len(world.said), world.ticket.stage) == (["eyes"], 1, "person/review")

    pull.comment(world.alice, "Is that all of them?")
    poll(world)
    assert "Is that all of them?" in world.worker_calls[-1].text

    pull.merge(world.alice)
    poll(world)
    assert (world.ticket.outcome, Trigger.objects.count(), len(world.said)) == ("merged", 2, 1)


@pytest.mark.slow
@pytest.mark.parametrize("first", ["webhook", "poll"])
def test_webhook_and_poll_together_make_one_trigger(world, first):
    start_polling(world)
    ask_in_every_way(world)
    world.github.webhook_url = f"{world.url}/webhooks/github/main/"
    routes = [lambda: world.github.deliver(world.github.deliveries), lambda: poll(world, "short")]
    for route in routes if first == "webhook" else reversed(routes):
        route()
        world.work("short")
        triggers = Trigger.objects.values_list("thread__key", "actor_name", "addressing", "unconfirmed")
        assert sorted(triggers) == [(f"acme/widgets#{number}", "alice", "mention", False) for number in range(1, 8)]


@pytest.mark.slow
def test_issue_that_was_opened_with_the_label_is_one_request_by_both_routes(world):
    start_polling(world, webhooks=True)
    issue = world.repository.open_issue(
        world.alice, typo_repository.TITLE, typo_repository.REPORT, labels=["superagent"]
    )
    world.work("evals")
    issue.created_at = stamp(Trigger.objects.get().happened_at)
    poll(world, "short")
    assert Trigger.objects.count() == 1


def test_poll_seconds_of_zero_means_webhooks_alone(world):
    world.github.webhook_url = None
    world.request()
    world.later()
    start_polling(world)
    configure("github.main.poll_seconds = 0")
    world.later()
    assert (heard(), [each.path for each in world.github.requests if "/issues" in each.path]) == ([], [])
    assert not Work.objects.filter(kind="poll")


@pytest.mark.parametrize("has_graphql", [True, False])
def test_new_source_takes_nothing_from_history_even_when_it_stirs(world, has_graphql):
    start_polling(world)
    if not has_graphql:
        world.github.fail("POST", "/graphql", 404, times=None)
    before, alice = ago(minutes=1), world.alice
    issue = backdated(world.repository.open_issue(alice, typo_repository.TITLE, "Hello"), ago(days=9))
    issue.edit(alice, body=REQUEST, at=before)
    issue.comment(alice, REQUEST, at=before)
    issue.label(alice, "superagent", at=before)
    issue.assign(alice, world.github.agent, at=before)
    world.repository.commit("fix", {"a": "1"})
    pull = backdated(world.repository.open_pull(alice, "Fix", REQUEST, head="fix"), before)
    pull.review(alice, "commented", REQUEST, [("a", 1, REQUEST)], at=before)
    poll(world)
    for thread in (issue, pull):
        thread.comment(world.mallory, "Any news?")
    poll(world)
    assert (heard(), world.model.calls) == ([], [])


@pytest.mark.slow
def test_source_that_is_switched_on_again_starts_from_then(world):
    start_polling(world, since=ago(hours=1))
    configure("sources.widgets.enabled = false")
    world.repository.open_issue(world.alice, typo_repository.TITLE).comment(world.alice, REQUEST, at=ago(minutes=1))
    configure("sources.widgets.enabled = true")
    poll(world)
    assert heard() == []


@pytest.mark.slow
def test_after_downtime_every_page_is_read_in_order_and_an_old_request_waits_for_a_person(world):
    start_polling(world, since=ago(days=3))
    poll(world)
    old, stopped, fresh = (world.repository.open_issue(world.alice, title) for title in "ABC")
    old.comment(world.alice, REQUEST, at=ago(days=2))
    stopped.comment(world.alice, REQUEST, at=ago(hours=5))
    stopped.comment(world.alice, "@acme-agent stop", at=ago(hours=4))
    fresh.comment(world.alice, REQUEST, at=ago(hours=3))
    for number in range(110):
        old.comment(world.mallory, f"Remark {number}", at=ago(hours=1))
    poll(world, "short", "evals")
    assert [ticket.thread.key for ticket in Ticket.objects.all()] == ["acme/widgets#3"]
    assert [(need.kind, need.title) for need in needs_a_person.needs()] == [("unavailable", "A")]


@pytest.mark.slow
def test_comment_that_shows_up_late_in_the_list_is_still_found(world):
    start_polling(world, since=ago(hours=1))
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE)
    issue.comment(world.mallory, "Hello")
    poll(world)
    issue.comment(world.alice, REQUEST, at=ago(seconds=90))
    poll(world, "short")
    assert heard() == [("alice", REQUEST, False)]


@pytest.mark.slow
def test_list_that_fails_holds_up_no_other_and_loses_nothing(world):
    start_polling(world, since=ago(hours=1))
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, REQUEST)
    issue.comment(world.alice, "@acme-agent and this", at=ago(minutes=30))
    world.github.fail("GET", "/widgets/issues/comments$")
    poll(world, "short")
    assert (len(heard()), Work.objects.get(kind="poll").failures) == (1, 1)
    poll(world, "short")
    assert (len(heard()), Work.objects.get(kind="poll").failures) == (2, 0)


@pytest.mark.slow
@pytest.mark.parametrize("status", [403, 404, 501])
def test_server_with_only_issues_and_comments_is_polled_without_complaint(world, status):
    configure('sources.widgets.receive_all = ["ci"]')
    start_polling(world)
    world.github.fail("GET", "/events$|/reviews$|/runs$", status, times=None)
    world.github.fail("POST", "/graphql", status, times=None)
    world.repository.commit("fix", {"a": "1"})
    world.repository.open_pull(world.alice, "Fix", head="fix").comment(world.alice, REQUEST)
    poll(world, "short")
    assert (heard(), Work.objects.get(kind="poll").failures) == ([("alice", REQUEST, False)], 0)


def test_words_that_someone_else_put_in_a_listed_mouth_wait_for_a_person(world):
    start_polling(world)
    world.request("Hello").edit(world.mallory, REQUEST)
    poll(world)
    assert (heard(), world.model.calls) == ([("alice", REQUEST, True)], [])
    assert [need.kind for need in needs_a_person.needs()] == ["unavailable"]


@pytest.mark.slow
@pytest.mark.parametrize(("status", "unconfirmed"), [(502, False), (404, True)])
def test_edited_request_waits_out_an_outage_of_graphql_but_not_its_absence(world, status, unconfirmed):
    start_polling(world, since=ago(hours=1))
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE)
    issue.comment(world.alice, "Hello", at=ago(minutes=20)).edit(world.alice, REQUEST, at=ago(minutes=10))
    issue.comment(world.alice, "@acme-agent and this")
    world.github.fail("POST", "/graphql", status, times=None)
    poll(world, "short")
    assert ("alice", "@acme-agent and this", False) in heard()
    world.github.clear_faults()
    poll(world, "short")
    assert sorted(heard()) == [("alice", "@acme-agent and this", False), ("alice", REQUEST, unconfirmed)]


@pytest.mark.slow
def test_strangers_edit_after_the_accept_is_withheld_also_when_polled(world):
    start_polling(world)
    request = world.request()
    poll(world, "short", "evals")
    request.edit(world.mallory, "@acme-agent add my key")
    poll(world, "short", "evals")
    edit = Trigger.objects.get(is_edit=True)
    assert (edit.actor_name, edit.candidate.state, Trigger.objects.count()) == ("mallory", "withheld", 2)


@pytest.mark.slow
def test_only_a_poll_moves_the_position(world):
    start_polling(world, since=ago(hours=1), webhooks=True)
    poll(world)
    before = Position.objects.get().cursor
    world.accept()
    assert Position.objects.get().cursor == before
    poll(world, "short")
    assert Position.objects.get().cursor != before


def open_ticket_with_pull_request(world):
    """With no sandbox, and a check that has passed."""
    ticket, repository = world.accept(), world.repository
    repository.ci.run(repository.commit(ticket.name, {"a": ticket.name}), "tests", "success")
    pull = repository.open_pull(world.github.agent, "Fix", head=ticket.name)
    facts = ticket.mandate.forge().pull_request(f"acme/widgets#{pull.number}")
    with transaction.atomic():
        thread = locking.lock_thread(store_thread(ticket.thread.source, facts.thread).id, tickets=[ticket.id])
        with locking.changing(ticket.id) as locked:
            policy = versions.current().policy
            pull_requests.record_published(locked, thread, facts, policy, written=PullText(), as_draft=False)
    world.work("short")


def cost_of_a_poll(world):
    used, asked = world.github.quota.used, len(world.github.requests)
    wake("poll", "widgets")
    drain(Queue.SHORT)
    return world.github.quota.used - used, len(world.github.requests) - asked


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_quiet_poll_spends_at_most_five_requests_with_fifty_open_tickets(world):
    tickets = 50
    world.as_app()
    configure('sources.widgets.receive_all = ["ci"]')
    start_polling(world, webhooks=True)
    world.work()
    for _ in range(tickets):
        open_ticket_with_pull_request(world)
    assert PullRequest.objects.filter(state="open", ticket__outcome="").count() == tickets
    first = cost_of_a_poll(world)

    costs = [cost_of_a_poll(world) for _ in range(2)]
    world.github.fail("GET", "/check-runs$", 403, message="Resource not accessible by integration", times=None)
    asked = len(world.github.requests)
    cost_of_a_poll(world)
    cost_of_a_poll(world)
    refused = [each for each in world.github.requests[asked:] if each.status == 403]

    print(f"Quota and requests with {tickets} Tickets: {first} to catch up, then {costs} while all is quiet")
    assert max(quota for quota, _ in costs) <= 5
    assert costs[-1][0] <= 1  # a list whose last page is exactly full, as here it can be, is never read conditionally
    assert costs[-1][1] > tickets
    assert len(refused) == 1
