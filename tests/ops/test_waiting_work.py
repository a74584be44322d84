"""When a cause goes, all that waited for it goes on. No test here lets a delay pass."""

from datetime import timedelta

import pytest
from django.utils import timezone

from executor.models import RefusedHost
from superagent.core import operator_actions
from superagent.core.declined import Declined
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Candidate
from superagent.core.tickets.models import Day, Ticket
from superagent.demo.configuration import github_tables
from superagent.ops.health import needs_a_person, system_problems
from superagent.ops.health.ticket_waits import Waits
from superagent.work.models import Work
from tests.support.model_scripts import ANSWER, BLOCKED, shell
from tests.support.panel import factories as make
from tests.support.world import configure, in_thread

AT_CAP = "Today's spending cap is reached, so work waits."


def problems():
    return [each.what for each in system_problems.problems()]


def test_raising_the_days_cap_lets_a_ticket_and_a_refused_request_go_on(world):
    world.play(ANSWER)
    ticket = world.accept()
    configure("execution.daily_tokens = 1")
    world.request()
    world.work()
    wait = Waits().of(world.ticket)
    assert (wait.kind, "00:00 UTC" in wait.remedy, AT_CAP in problems()) == ("daily_cap", True, True)
    configure("execution.max_workers = 1")
    world.work("short", "evals")
    assert Decision.objects.count() == 2

    configure("execution.daily_tokens = 1_000_000")
    world.work("short", "evals")
    assert (Ticket.objects.count(), AT_CAP in problems(), needs_a_person.needs()) == (2, False, [])
    assert Work.objects.claimable().filter(kind="turn", key=ticket.id).exists()
    assert not Candidate.objects.filter(cleared=True).exists()  # no operator stands behind it


@pytest.mark.parametrize(("days", "tickets"), [(1, 1), (3, 0)])
def test_new_day_starts_a_refused_request_unless_it_is_old(world, monkeypatch, days, tickets):
    configure("execution.daily_tokens = 1_000_000")
    today = timezone.now()
    Day.objects.create(date=today.date(), tokens=1_000_000)
    world.request()
    world.work()
    assert (Work.objects.get(kind="uncap").due_at.date(), AT_CAP in problems()) == (today.date() + timedelta(1), True)
    monkeypatch.setattr("django.utils.timezone.now", lambda: today + timedelta(days))
    world.later("short", "evals")
    assert (Ticket.objects.count(), AT_CAP in problems()) == (tickets, False)


@pytest.mark.slow
def test_corrected_token_lets_a_ticket_and_its_messages_go_on(world):
    world.play(ANSWER)
    world.accept()
    configure('github.main.token = "a-revoked-token"')
    world.work()
    wait = Waits().of(world.ticket)
    assert (wait.kind, "token" in wait.error) == ("retry", True)
    Effect.objects.update(not_before=timezone.now() + timedelta(minutes=5))
    Work.objects.update(due_at=timezone.now() + timedelta(minutes=5))
    configure(github_tables(world.github))
    world.work()
    assert (world.ticket.outcome, len(world.said)) == ("completed", 1)
    assert not Effect.objects.filter(state="pending").exists()


@pytest.mark.slow
def test_ticket_goes_on_that_gives_up_just_as_its_host_is_allowed(world):
    def allow(call):
        in_thread(configure, 'sources.widgets.allowed_hosts = ["index.test"]')
        return BLOCKED

    world.play(allow, ANSWER)
    RefusedHost.objects.create(ticket=world.accept(), host="index.test")
    world.work()
    assert (world.ticket.outcome, "has allowed index.test" in world.worker_calls[-1].text) == ("completed", True)


@pytest.mark.slow
def test_mended_set_up_and_a_raised_cap_let_every_ticket_go_on(world):
    world.play(shell("true"), ANSWER)
    configure('sources.widgets.prepare = "false"\nexecution.ticket_steps = 1')
    for _ in range(2):
        world.request()
    world.work()
    configure('prompts.delivery = "Be brief."')
    assert list(Ticket.objects.values_list("stage", flat=True)) == ["person/failed"] * 2
    configure('sources.widgets.prepare = "true"')
    world.work()
    assert list(Ticket.objects.values_list("at_cap", flat=True)) == [True] * 2
    configure("execution.ticket_usd = 50")
    assert list(Ticket.objects.values_list("at_cap", flat=True)) == [True] * 2
    configure("execution.ticket_steps = 5")
    world.work()
    assert list(Ticket.objects.values_list("outcome", "cap_multiplier")) == [("completed", 1)] * 2


def test_retry_is_no_error_once_the_ticket_goes_on(db, redis_server):
    make.install()
    ticket = make.ReportFactory(ticket=make.TicketFactory(stage="person/blocked", at_cap=True), status="blocked").ticket
    operator_actions.retry(ticket.id)
    Ticket.objects.update(stage="working")
    operator_actions.retry(ticket.id)
    assert Ticket.objects.get().cap_multiplier == 2
    make.ReportFactory(ticket=ticket, status="progress")
    Ticket.objects.update(stage="working")
    with pytest.raises(Declined):
        operator_actions.retry(ticket.id)


def test_change_does_not_retry_what_the_policy_no_longer_backs(transactional_db, redis_server):
    make.install()
    for sender in ["alice", "mallory"]:
        ticket = make.TicketFactory(stage="person/failed", mandate__trigger__actor_name=sender)
        make.ReportFactory(ticket=ticket, status="failed", by_host=True)
    configure('sources.widgets.prepare = "true"')
    assert [each.stage for each in Ticket.objects.order_by("id")] == ["working/queued", "person/failed"]


def test_request_that_the_cap_held_starts_no_work_on_an_issue_that_was_closed_meanwhile(world):
    configure("execution.daily_tokens = 1")
    world.request()
    world.work()
    world.github.deliver(world.issue.set_state("closed", world.alice))
    configure("execution.daily_tokens = 1_000_000")
    world.work()
    assert (Ticket.objects.count(), world.decision.reasons, needs_a_person.needs()) == (0, ["thread_closed"], [])
