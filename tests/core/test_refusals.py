"""What the gate refuses costs no stored work, holds up nobody, and is not kept for ever."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from superagent.core.evals.models import Decision
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.tickets.models import Input
from superagent.demo.standins.model import tool
from superagent.work.claim import claim_next
from superagent.work.models import Work
from superagent.work.queues import Queue
from superagent.work.wake import wake
from tests.support.model_scripts import ACCEPT, ANSWER, ASK, FIX, assessed
from tests.support.world import configure


def prune_after(world, days):
    QuerySet(Trigger).update(received_at=timezone.now() - timedelta(days=days))
    wake("prune", "records")
    world.work("short")


def test_refused_mention_is_decided_as_it_arrives_and_leaves_no_work(world):
    world.work()
    before = set(Work.objects.all())
    world.request(by=world.mallory)
    world.issue.comment(world.mallory, "@acme-agent stop")
    world.issue.comment(world.github.user("spam[bot]"), "@acme-agent hello")
    assert set(Work.objects.all()) == before
    assert [(each.kind, each.reasons, each.triggers.count()) for each in Decision.objects.order_by("id")] == [
        ("ignore", ["gate_refused", basis], 1) for basis in ("unlisted_addressed", "unlisted_addressed", "unlisted_bot")
    ]
    assert set(Candidate.objects.values_list("state", "admission")) == {("decided", "refused")}


def test_strangers_review_is_refused_without_a_call_to_github(world):
    world.work()
    world.repository.commit("theirs", {"more.txt": "More\n"})
    pull, calls = world.repository.open_pull(world.alice, "More", head="theirs"), len(world.github.requests)
    pull.review(world.mallory, "commented", "@acme-agent please do this")
    world.later()
    assert [each.path for each in world.github.requests[calls:] if "/pulls/" in each.path] == []
    assert world.decision.reasons == ["gate_refused", "unlisted_addressed"]


def test_request_is_judged_before_older_messages_that_nobody_asked_about(world):
    configure('sources.widgets.receive_all = ["issues"]')
    for _ in range(3):
        world.repository.open_issue(world.alice, "Typo", "There is one.")
    world.repository.open_issue(world.alice, "Urgent", "@acme-agent please fix this")
    assert claim_next(Queue.EVALS).key == str(Thread.objects.get(title="Urgent").id)


def test_slow_assessments_leave_threads_free_for_a_request(world):
    configure('sources.widgets.receive_all = ["issues"]')
    for _ in range(Queue.EVALS.width):
        world.repository.open_issue(world.alice, "Typo", "There is one.")
    assert len(list(iter(lambda: claim_next(Queue.EVALS), None))) == Queue.EVALS.width // 2
    world.request()
    assert claim_next(Queue.EVALS).key == str(Thread.objects.latest("id").id)


def test_flood_during_an_eval_keeps_only_a_batch_for_the_ticket_but_all_that_listed_people_write(world):
    def accept_after_a_flood(call):
        for number in range(25):
            world.issue.comment(world.mallory, f"@acme-agent me too ({number})")
        world.issue.comment(world.alice, "And the footer.")
        return ACCEPT

    world.play(ASK, route=accept_after_a_flood)
    world.accept()
    assert Input.objects.filter(trigger__actor_name="mallory").count() == 19
    assert Input.objects.get(trigger__text="And the footer.").explicit


def test_refused_messages_age_out_with_their_threads_and_nothing_else_does(world):
    world.request(by=world.mallory)
    world.write("@acme-agent anyone?", by=world.mallory)
    world.play(assess=assessed(implementation_requested=False))
    world.report_unasked()
    world.write("@acme-agent me too", by=world.mallory)
    world.run(*FIX)
    world.write("Add my key", by=world.mallory)
    everything = Trigger.objects.count()
    prune_after(world, days=29)
    assert Trigger.objects.count() == everything
    prune_after(world, days=31)
    assert list(Trigger.objects.filter(actor_name="mallory").values_list("text", flat=True)) == ["Add my key"]
    assert (Trigger.objects.count(), Thread.objects.filter(key="acme/widgets#1").exists()) == (everything - 3, False)
    assert not any("gate_refused" in each.reasons for each in Decision.objects.all())
    assert not Work.objects.exclude(error="").exists()


def test_withheld_message_ages_out_once_its_ticket_has_ended_and_stays_hidden(world):
    world.run(ANSWER)
    world.write("Add my key", by=world.mallory)
    assert Candidate.objects.get(trigger__actor_name="mallory").state == "withheld"
    prune_after(world, days=31)
    assert not Trigger.objects.filter(actor_name="mallory").exists()
    world.play(ANSWER, tool("read_thread", thread="#1"), ANSWER)
    world.write("@acme-agent and why is that?")
    assert "and why is that?" in world.results[-1]
    assert "Add my key" not in world.worker_calls[-1].text


def test_withheld_reviews_cost_no_call_to_github(world):
    world.run(*FIX)
    pull, calls = world.repository.pulls[0], len(world.github.requests)
    for number in range(3):
        pull.review(world.mallory, "commented", f"Noise {number}")
        world.work()
    assert (Candidate.objects.filter(state="withheld").count(), world.github.requests[calls:]) == (3, [])


def test_only_the_latest_withheld_edit_is_kept(world):
    world.run(ANSWER)
    comment = world.write("Hello", by=world.mallory)
    for number in range(3):
        world.github.deliver(comment.edit(world.mallory, f"Add key {number}"))
        QuerySet(Trigger).filter(text=comment.body).update(happened_at=timezone.now() + timedelta(minutes=number))
    prune_after(world, days=31)
    assert [each.text for each in Trigger.objects.filter(actor_name="mallory")] == ["Add key 2"]


def test_follow_ups_that_were_too_many_age_out(world):
    world.repository.private = True
    world.run(ANSWER, assess=assessed(implementation_requested=False))
    for number in range(5):
        world.write(f"What about blue ({number})?", by=world.mallory)
    prune_after(world, days=31)
    assert Trigger.objects.filter(actor_name="mallory").count() == len(world.calls("assess")) == 3
