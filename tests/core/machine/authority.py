"""The invariants on who may start work, and on what a stop ends."""

from collections import Counter

from superagent.core.tickets.models import Input, Mandate, MandateEnd


def no_ticket_without_an_admitted_trigger(history):
    for task, message, strengths in history.asked:
        needed = "inferred" if task == "assess" else "explicit"
        assert needed in strengths, f"a model was asked for {task} of {message}, which the gate rates {strengths}"
    for job in history.jobs.values():
        answer, strength = job.answer, job.mandate["strength"]
        assert answer, f"{job.name} came of no Eval"
        assert answer.means == "accept", f"{job.name} came of {answer}"
        assert job.request in answer.requests, f"{job.name} stands on a message that was not judged"
        assert strength == ("inferred" if answer.task == "assess" else "explicit"), f"{job.name} is {strength}"
        assert strength in job.strengths, f"{job.name} is {strength}, but the gate rates it {job.strengths}"
        assert answer.team == job.team, f"{job.name} was judged under an earlier Policy"
        assert not job.was_covered, f"{job.name} stands on a message that a stop had covered"
    for job, team, strengths in history.resumed:
        assert strengths & {"explicit", job.mandate["strength"]}, f"{job.name} was resumed under {team}"


def at_most_one_ticket_per_trigger(history):
    for request, tickets in Counter(job.request for job in history.jobs.values()).items():
        assert tickets == 1, f"{request} has {tickets} Tickets"


def one_owner_for_each_message(history):
    owners = Counter(Input.objects.filter(owned=True, state__in=["unread", "read"]).values_list("trigger", flat=True))
    for trigger, tickets in owners.items():
        assert tickets == 1, f"{history.message_of(trigger)} has {tickets} owners"


def no_inferred_ticket_outside_auto(history):
    accepted = [(job, job.team) for job in history.jobs.values()]
    for job, team, *_ in accepted + history.resumed:
        if job.answer and job.answer.task == "assess":
            assert team.mode_in_force == "auto", f"{job.name} was started or resumed under {team}"
            assert set(job.answer.rules) <= set(team.rules), f"{job.name} was started or resumed without its rule"


def no_mandate_changes(history):
    mandates = list(Mandate.objects.order_by("pk").values())
    assert mandates == [job.mandate for job in history.jobs.values()], "a Mandate has changed or gone"
    ends = {end["mandate_id"]: end for end in MandateEnd.objects.values()}
    for job in history.jobs.values():
        job.end = job.end or ends.get(job.id)
        assert job.end == ends.get(job.id), f"the end of {job.name}'s Mandate changed"
        if job.end and job.end["status"] == "withdrawn":
            assert job.hushed_at >= 0, f"{job.name}'s Mandate was withdrawn, but nobody who may has stopped it"


def only_host_notices_after_a_stop(history):
    for job in history.jobs.values():
        assert job.stopped_at is None or not job.is_open, f"{job.name} is open after its stop"
    for post in history.posts:
        if job := post.job:
            assert job.stopped_at is None or post.step < job.stopped_at, f"{job.name} sent its {post.purpose}"
            assert not (post.words and post.words.step < job.hushed_at < post.step), f"{job.name}: {post.purpose}"
