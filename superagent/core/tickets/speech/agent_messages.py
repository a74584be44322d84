"""Everything that the agent may say. Each allowance is a unique key in the outbox, so no caller can exceed it."""

import hashlib
from collections.abc import Sequence

from django.db.models import QuerySet

from superagent.core.declined import Declined
from superagent.core.effects import outbox
from superagent.core.effects.actions import React, Resolve, Say
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.assessor import Chore
from superagent.core.ports.channel import Reaction
from superagent.core.ports.events import Actor
from superagent.core.ports.review import Review
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Input, PullRequest, Report, Ticket
from superagent.core.tickets.speech import awaited_replies, caveats, chat_length, evidence_section, wording
from superagent.core.tickets.stage import Status

ACKNOWLEDGEMENT_HOLD_SECONDS = 60


def react(trigger: Trigger, reaction: Reaction) -> None:
    """An operator's start has no message of its own. The one that it is about only shows that work begins."""
    if trigger.actor_is_operator and not (trigger.handle and reaction is Reaction.ACCEPTED):
        return
    action = React(handle=trigger.handle, reaction=reaction)
    outbox.enqueue(action, Purpose.REACTION, f"{trigger.request_key}:{reaction}", about=trigger)


def say_cannot_start(trigger: Trigger, text: str) -> None:
    """Tell a requester, once, that the work cannot start. The request stays owed."""
    _notify(trigger, "cannot_start", text)


def say_model_is_out(trigger: Trigger) -> None:
    """Tell a requester, once, that the work waits out a long outage. The request stays owed."""
    _notify(trigger, "outage", wording.MODEL_OUTAGE)


def say_already_working(trigger: Trigger, ticket: Ticket) -> None:
    """Tell a requester, once, that this Ticket has their work already."""
    _notify(trigger, "duplicate", wording.ALREADY_WORKING.format(address=_address(ticket)))


def say_where_to_stop(trigger: Trigger, ticket: Ticket) -> None:
    _notify(trigger, "duplicate", wording.STOP_ELSEWHERE.format(address=_address(ticket)))


def say_where_to_ask(trigger: Trigger, ticket: Ticket) -> None:
    _notify(trigger, "duplicate", wording.ASK_ELSEWHERE.format(address=_address(ticket)))


def say_cannot_do(trigger: Trigger, chores: Sequence[Chore]) -> None:
    """Tell a requester, once, that the agent has no means to do this, unless a worker has replied to the message."""
    if not Effect.objects.filter(thread=trigger.thread_id, trigger=trigger, purpose=Purpose.ANSWER).exists():
        line = Say(text=wording.cannot_do(chores), strand=trigger.strand)
        outbox.enqueue(line, Purpose.NOTICE, f"{trigger.request_key}:cannot_do", about=trigger)


def acknowledge(ticket: Ticket, text: str) -> None:
    """Acknowledge the latest explicit request, once. This is posted only if a minute passes with nothing else said."""
    _require_a_reason_to_speak(ticket)
    request = awaited_replies.open_requests(ticket).filter(explicit=True).last()
    if not request:
        raise Declined("Nobody is waiting for an acknowledgement. Nothing was posted.")
    answered = ticket.effects.filter(purpose__in=awaited_replies.SETTLING, trigger=request.trigger_id).exists()
    if answered or not _say(ticket, request.message, Purpose.ACKNOWLEDGEMENT, [text]):
        raise Declined("This request has already been acknowledged or answered. Nothing was posted.")


def withdraw_acknowledgements(ticket: Ticket, *, of: Trigger | None = None) -> None:
    # An acknowledgement that was attempted may be out already, so it has to run its course.
    held = ticket.effects.filter(purpose=Purpose.ACKNOWLEDGEMENT, attempts=0)
    outbox.cancel(held.filter(trigger=of) if of else held)


def answer(ticket: Ticket, message: Input, text: str) -> None:
    """Reply once to a message that the Ticket owns, or once in a review thread until a person writes there again."""
    trigger = message.message
    _require_a_reason_to_speak(ticket)
    if not _may_be_answered(ticket, message):
        raise Declined("Its sender is not on the allowed list, so it gets no reply. Nothing was posted.")
    if _reviews(ticket).filter(trigger=trigger).exists():
        raise Declined("Your review has already answered this message. Nothing was posted.")
    if trigger.strand:
        latest = _read_in_strand(ticket, trigger).filter(owned=True).order_by("id").last()
        reply = Say(text=text, strand=trigger.strand)
        allowance = f"{ticket.id}:{trigger.thread_id}/{trigger.strand}:{latest.id if latest else ''}"
        if not outbox.enqueue(reply, Purpose.ANSWER, allowance, about=trigger, ticket_id=ticket.id):
            raise Declined("You have already replied in this review thread. Nothing was posted.")
    elif not _say(ticket, trigger, Purpose.ANSWER, [text], whole=True):
        raise Declined("You have already replied to this message. Nothing was posted.")
    _mark_dealt_with(ticket, trigger)


def review(ticket: Ticket, summary: str, details: Review, *, is_the_fix: bool = False) -> None:
    """Answer, with one review, the requests in the Ticket's first Thread that no earlier review has answered.

    A review that stands in for a push may follow a reply, as a result would.
    """
    if not is_the_fix:
        _require_a_reason_to_speak(ticket)
    asking = awaited_replies.open_requests(ticket).filter(trigger__thread=ticket.thread_id)
    if earlier := _reviews(ticket).order_by("id").last():
        asking = asking.filter(trigger__gt=earlier.trigger_id)
    replied_to = ticket.effects.filter(purpose=Purpose.ANSWER).values("trigger")
    request = (asking if is_the_fix else asking.exclude(trigger__in=replied_to)).order_by("trigger").last()
    message, variant = Say(text=summary, review=details), "fix" if is_the_fix else ""
    if request and outbox.enqueue(
        message,
        Purpose.ANSWER,
        _allowance(ticket, request.message, variant),
        about=request.message,
        ticket_id=ticket.id,
    ):
        withdraw_acknowledgements(ticket)
        awaited_replies.mark_reviewed(ticket, asking)
        return
    raise Declined("You have already answered this request, by a review or a reply. Nothing was posted.")


def has_reviewed_lately(ticket: Ticket) -> bool:
    """Returns whether a review answers the latest request."""
    return _reviews(ticket).filter(trigger=awaited_replies.latest_request(ticket)).exists()


def resolve(ticket: Ticket, message: Input) -> None:
    """Resolve a review thread. That claims a fix, so it waits for what was published, and is dropped if that fails."""
    trigger = message.message
    if not trigger.strand:
        raise Declined("That message is in no review thread. Only an inline comment is.")
    if ticket.unpublished:
        raise Declined("Your latest commits are not published, so the thread stays open.")
    if ticket.why_separate and trigger.thread_id == ticket.thread_id:
        raise Declined("Your commits do not go to this pull request, so the thread stays open. `reply` instead.")
    if not pushes_after(ticket, trigger).exists():
        raise Declined(
            "You have published no new commit since that comment, so the thread stays open. "
            "Commit and publish the fix first. If it needs none, `reply` to say why."
        )
    published = ticket.effects.filter(purpose=Purpose.PUBLICATION).count()
    allowance = f"{ticket.id}:{trigger.id}:{published}"
    outbox.enqueue(Resolve(strand=trigger.strand), Purpose.RESOLUTION, allowance, about=trigger, ticket_id=ticket.id)
    _mark_dealt_with(ticket, trigger)


def pushes_after(ticket: Ticket, comment: Trigger) -> QuerySet[Effect]:
    """Returns the pushes, sent or pending, of the Ticket's commits that were not out when the comment came."""
    pushes = ticket.effects.filter(payload__do="push", state__in=[Effect.State.PENDING, Effect.State.SENT])
    # Not `happened_at`, which is by another clock, and may count whole seconds.
    old = {each["sha"] for each in pushes.filter(ended_at__lte=comment.received_at).values_list("payload", flat=True)}
    by_others = ticket.inputs.filter(key__startswith="push ").values_list("key", flat=True)
    old |= {ticket.base_sha, *(key.split()[1] for key in by_others)}
    return pushes.filter(id__in=[each.id for each in pushes if each.payload["sha"] not in old])


def ask(ticket: Ticket, report: Report) -> None:
    """Post the Report's question in the latest request's Thread. Requests elsewhere stay owed, and get the result."""
    request, pull = awaited_replies.latest_request(ticket), ticket.open_pull_request
    requester = awaited_replies.requester_in(ticket, request)
    asked_person = None if requester.is_operator else requester  # an operator finds the question in the queue
    lines = wording.question(report.summary, pull.url if pull else "", asked_person, report.question)
    withdraw_acknowledgements(ticket)
    # A message that was handed back, or written before the question, also closes it. It is not posted a second time.
    variant = hashlib.sha256(report.question.encode()).hexdigest()[:16]
    asked = ticket.effects.filter(purpose=Purpose.QUESTION, thread=request.thread_id, allowance__endswith=variant)
    if not asked.filter(created_at__gt=request.received_at).exists():
        _say(ticket, request, Purpose.QUESTION, lines, variant=variant, asks=asked_person)
    awaited_replies.settle(awaited_replies.requests(ticket).filter(trigger__thread=request.thread_id))
    ticket.subscriptions.filter(thread=request.thread_id).update(unfollowed="")  # so that the answer arrives


def announce(ticket: Ticket, report: Report, *, since: Report | None = None) -> None:
    """Post the result, once per request and status, in each Thread that waits for it.

    Requests that were read before the earlier Report `since` are left to that Report.
    """
    status, waiting = Status(report.status), awaited_replies.waiting_for(ticket, report, since=since)
    # The trouble of a Ticket that nobody asked for and nobody has seen is for the panel alone.
    is_quiet = report.by_host and ticket.is_unasked and not ticket.effects.exists()
    targets = [] if is_quiet else _requests_to_tell(ticket, status, waiting)
    pull = ticket.open_pull_request
    where = wording.pull_line(pull.url, ticket.why_separate, opened_by_agent=pull.opened_by_agent) if pull else ""
    section, evidence = "", ticket.evidence
    if pull and targets and status is Status.READY:
        failure = evidence_section.new_failure_line(evidence.record) if evidence else ""
        where = " ".join(filter(None, [failure, caveats.name_trouble(pull), where]))
        if evidence and not pull.opened_by_agent:
            section = evidence_section.section(evidence.record, evidence.pictures_url)
    lines = wording.result(status, report.summary, where)
    withdraw_acknowledgements(ticket)
    for request in targets:
        # Without a pull request, what is ready is the answer to a question.
        whole, shown = status is Status.READY and not pull, section if request.thread_id == ticket.thread_id else ""
        _say(ticket, request, Purpose.RESULT, lines, variant=status, whole=whole, section=shown)
    awaited_replies.settle(waiting.filter(trigger__thread__in=[request.thread_id for request in targets]))
    if status is Status.READY:
        awaited_replies.close(waiting)


def is_result_awaited(ticket: Ticket) -> bool:
    """Returns whether a `ready` Report would be posted as a request's result."""
    return bool(_requests_to_tell(ticket, Status.READY, awaited_replies.open_requests(ticket)))


def announce_ended_pull(ticket: Ticket, pull: PullRequest) -> None:
    """Post one line in each of the Ticket's chats, which cannot see that a pull request was merged or closed.

    The Ticket's first request gets the line too if it is still owed: unlike later ones, it never goes back to the gate.
    """
    requests = awaited_replies.requests(ticket)
    first = awaited_replies.owed(requests.filter(trigger=ticket.mandate.trigger_id))
    chats = [request for request in awaited_replies.latest_in_each_thread(requests) if request.source.port.is_chat]
    for request in [*chats, *awaited_replies.latest_in_each_thread(first)]:
        line = Say(text=wording.PULL_REQUEST_ENDED.format(state=pull.state, url=pull.url))
        allowance = f"{pull.id}:{request.thread_id}:{pull.state}"
        outbox.enqueue(line, Purpose.CLOSING, allowance, about=request, ticket_id=ticket.id, variant=pull.state)
    awaited_replies.settle(first)


def _require_a_reason_to_speak(ticket: Ticket) -> None:
    if ticket.is_weighing_advice:
        raise Declined(
            "Only senders who are not on the allowed list have written since your last Report, so nothing was posted. "
            "Publish a change if their advice is good. Otherwise report `dropped`, which leaves everything as it was."
        )


def _may_be_answered(ticket: Ticket, message: Input) -> bool:
    """An unlisted sender is answered only as the requester, or in a review that the worker has acted on."""
    if message.has_authority or message.trigger_id == ticket.mandate.trigger_id:
        return True
    if not (trigger := message.message).strand:
        return False
    is_joined = any(each.has_authority for each in _read_in_strand(ticket, trigger))
    return is_joined or pushes_after(ticket, trigger).exists()


def _reviews(ticket: Ticket) -> QuerySet[Effect]:
    return ticket.effects.filter(purpose=Purpose.ANSWER, payload__review__has_key="commit")


def _mark_dealt_with(ticket: Ticket, trigger: Trigger) -> None:
    """Record that the message is answered, along with all that the worker has read in the same review thread."""
    rows = _read_in_strand(ticket, trigger) if trigger.strand else ticket.inputs.filter(trigger=trigger)
    withdraw_acknowledgements(ticket, of=trigger)
    awaited_replies.mark_answered(ticket, rows)


def _read_in_strand(ticket: Ticket, trigger: Trigger) -> QuerySet[Input]:
    read = ticket.inputs.filter(state=Input.State.READ)
    return read.filter(trigger__thread=trigger.thread_id, trigger__strand=trigger.strand)


def _requests_to_tell(ticket: Ticket, status: Status, waiting: QuerySet[Input]) -> list[Trigger]:
    match status:
        case Status.READY:
            wanting_a_result = _without_handled_reviews(ticket, awaited_replies.without_remarks(waiting))
            return awaited_replies.latest_in_each_thread(wanting_a_result)
        case Status.BLOCKED | Status.FAILED:
            return awaited_replies.latest_in_each_thread(waiting) or [awaited_replies.latest_request(ticket)]
        case Status.DROPPED:
            return awaited_replies.latest_in_each_thread(awaited_replies.owed(waiting))
        case Status.PROGRESS | Status.WAITING:
            return []


def _without_handled_reviews(ticket: Ticket, waiting: QuerySet[Input]) -> QuerySet[Input]:
    """Leave out the parts of reviews that were dealt with in their review threads, unless a part is still owed."""
    if not (pull := ticket.open_pull_request):
        return waiting
    done = ticket.effects.filter(purpose__in=[Purpose.RESOLUTION, Purpose.ANSWER], thread=pull.thread_id)
    strands = done.exclude(trigger__strand="").values("trigger__strand")
    reviews = pull.thread.triggers.filter(strand__in=strands).exclude(group="").values("group")
    parts = waiting.filter(trigger__thread=pull.thread_id, trigger__group__in=reviews)
    return waiting.exclude(id__in=parts.exclude(id__in=awaited_replies.owed(parts)))


def _address(ticket: Ticket) -> str:
    return ticket.pull_request.url if ticket.pull_request else ticket.thread.url or ticket.name


def _notify(trigger: Trigger, topic: str, text: str) -> None:
    """A host notice needs no Mandate and no model. None answers an operator's start, which the Thread never saw."""
    if trigger.actor_is_operator:
        return
    outbox.enqueue(Say(text=text), Purpose.NOTICE, f"{trigger.request_key}:{topic}", about=trigger, variant=topic)


def _allowance(ticket: Ticket, request: Trigger, variant: str = "") -> str:
    return f"{ticket.id}:{request.request_key}:{variant}"


def _say(
    ticket: Ticket,
    request: Trigger,
    purpose: Purpose,
    lines: list[str],
    *,
    variant: str = "",
    whole: bool = False,
    asks: Actor | None = None,
    section: str = "",
) -> bool:
    text = chat_length.joined(lines, brief=not whole and request.source.port.is_chat)
    message = Say(text=text, asks=asks, section=section)
    allowance = _allowance(ticket, request, variant)
    hold = ACKNOWLEDGEMENT_HOLD_SECONDS if purpose is Purpose.ACKNOWLEDGEMENT else 0
    return outbox.enqueue(
        message, purpose, allowance, about=request, ticket_id=ticket.id, hold_seconds=hold, variant=variant
    )
