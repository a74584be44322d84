"""What an operator can do about a Ticket, a Trigger or a Delivery. An action that is not possible raises Declined."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from policy import versions
from superagent.config.causes import Cause
from superagent.core.causes import DeliveryCause, WorkCause
from superagent.core.declined import Declined
from superagent.core.effects.models import Effect
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Reason
from superagent.core.ports.events import ThreadFacts
from superagent.core.ports.source_kind import source_kind
from superagent.core.threads import correlations
from superagent.core.threads.models import Candidate, Delivery, Source, Thread
from superagent.core.threads.thread_store import store_thread
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import advice, candidate_gate, inputs
from superagent.core.tickets.lifecycle import end_ticket, resume, subscriptions, wake_worker
from superagent.core.tickets.models import HELD, Input, Mandate, MandateEnd, Subscription, Ticket
from superagent.core.tickets.speech import awaited_replies
from superagent.core.tickets.stage import Stage
from superagent.work.models import Priority

RETRY_NOTE = "The team has changed a setting, or asks you to try again. What was in the way may have been put right."
_ENDINGS: dict[str, object] = {
    Ticket.Outcome.COMPLETED: gettext_lazy("Its work is done."),
    Ticket.Outcome.DROPPED: gettext_lazy("There was nothing to do."),
    Ticket.Outcome.MERGED: gettext_lazy("Its pull request was merged."),
    Ticket.Outcome.CLOSED: gettext_lazy("Its pull request was closed."),
    Ticket.Outcome.STOPPED: gettext_lazy("Someone stopped it."),
}


@transaction.atomic
def stop(ticket_id: int, *, by: str) -> None:
    """Stop the Ticket. Stopping it a second time is no error."""
    with locking.changing(ticket_id) as ticket:
        if end_ticket.is_stoppable(ticket):
            end_ticket.stop(ticket, by=by)
        elif ticket.outcome != Ticket.Outcome.STOPPED:
            message = _("The Ticket has already ended. %(how)s") % {"how": _ENDINGS[ticket.outcome]}
            raise Declined(message, for_programs=f"The Ticket has already ended ({ticket.outcome}).")


@transaction.atomic
def retry(ticket_id: int) -> None:
    """Lift a block or a failure and renew what was used up, or try at once what waits to be tried again.

    A repeat is no error while the Ticket is working on the strength of the first.
    """
    with locking.changing(ticket_id) as ticket:
        if not ticket.is_open:
            message = _("The Ticket has ended, so there is nothing to retry. %(how)s")
            coded = f"The Ticket has ended ({ticket.outcome}), so there is nothing to retry."
            raise Declined(message % {"how": _ENDINGS[ticket.outcome]}, for_programs=coded)
        if ticket.stage in {Stage.BLOCKED, Stage.FAILED, Stage.IDLE}:
            _lift(ticket)
        elif ticket.stage == Stage.WORKING and _was_just_retried(ticket):
            return
        elif ticket.stage not in {Stage.DELIVERY, Stage.QUEUED}:
            coded = f"There is nothing to retry: the Ticket's stage is {ticket.stage}."
            raise Declined(_why_no_retry(ticket), for_programs=coded)
        wake_worker.queue_turn(ticket, Priority.WAKE)


@transaction.atomic
def thread_for_replies(ticket_id: int, source: Source, fresh: ThreadFacts) -> ThreadFacts:
    """Returns a Thread of this Source that only this Ticket owns. If there is none, `fresh` is stored and made so."""
    with locking.changing(ticket_id) as ticket:
        if not ticket.mandate.is_active:
            coded = f"The Ticket's Mandate is {ticket.mandate.status}. Make a new request instead."
            raise Declined(_why_no_reply(ticket.mandate), for_programs=coded)
        others = Subscription.objects.filter(thread=OuterRef("thread"), own=True).exclude(ticket=ticket)
        alone = ticket.subscriptions.filter(~Exists(others), own=True, thread__source=source).first()
        thread = alone.thread if alone else store_thread(source, fresh)
        subscriptions.make_own(ticket, thread, versions.current().policy)
        if thread != ticket.thread:
            correlations.link(thread, [ticket.thread.place])
        return thread.facts


@transaction.atomic
def evaluate(trigger_id: int) -> None:
    """Put a message through today's gate and an Eval once more. That never makes the message more explicit."""
    candidate, thread = _lock_candidate(trigger_id)
    if candidate.state == Candidate.State.WITHHELD:
        release(trigger_id)
        return
    has_owner = Input.objects.filter(trigger=trigger_id, owned=True, state__in=HELD).exists()
    if has_owner or candidate.state == Candidate.State.OWNED or Mandate.objects.filter(trigger=trigger_id).exists():
        raise Declined(_("A Ticket has this message already."))
    if thread.has_stopped(candidate.trigger):
        raise Declined(_("A stop in its Thread covers this message. Make a new request instead."))
    candidate.cleared = True
    candidate.save(update_fields=["cleared"])
    awaited_replies.forget_debt(candidate)
    candidate_gate.rate(candidate, thread, versions.current().policy)
    candidate_gate.send_to_eval(candidate)


@transaction.atomic
def release(trigger_id: int) -> None:
    """Let a withheld message reach the Tickets on its Thread, or an Eval if none owns it."""
    candidate, thread = _lock_candidate(trigger_id)
    withheld_input = Input.objects.filter(trigger=trigger_id, state=Input.State.WITHHELD)
    if candidate.state != Candidate.State.WITHHELD and not withheld_input.filter(ticket__outcome="").exists():
        raise Declined(_("This message is not withheld."))
    if thread.has_stopped(candidate.trigger):
        raise Declined(_("A stop in its Thread covers this message."))
    subscriptions.release(candidate, thread, subscriptions.lock_listeners(thread), versions.current().policy)
    if candidate.state == Candidate.State.WAITING:
        candidate_gate.queue_eval(thread.id, explicit=True)


@transaction.atomic
def dismiss(trigger_id: int, *, by: str) -> None:
    """Record that a waiting request needs nothing after all. Nothing is said to its sender."""
    candidate, thread = _lock_candidate(trigger_id)
    batch = Batch(thread, [candidate], versions.current())
    if candidate.state in {Candidate.State.WAITING, Candidate.State.UNAVAILABLE}:
        batch.ignore(Reason.DISMISSED, explanation=WorkCause.DISMISSED_BY(by=by))
    elif awaited_replies.all_owed().contains(candidate):
        awaited_replies.settle(batch.rows)
    else:
        raise Declined(_("This message waits for nothing."))


def dismiss_unsent(effect_id: int) -> None:
    """Record that a message that could not be sent needs nobody's attention any more. Its Effect stays failed."""
    if not Effect.objects.filter(id=effect_id, state=Effect.State.FAILED).update(dismissed=True):
        raise Declined(_("This message has not failed."))


def replay(delivery_id: int) -> None:
    """Translate a failed Delivery's payload again, as after an upgrade. If it fails again, it is still kept."""
    delivery = Delivery.objects.get(id=delivery_id)
    if delivery.outcome != Delivery.Outcome.FAILED:
        coded = f"Only a failed delivery can be replayed, and this one is {delivery.outcome}."
        raise Declined(_("This delivery has been dealt with, so there is nothing to replay."), for_programs=coded)
    source_kind(delivery.kind).replay(delivery_id)


def dismiss_delivery(delivery_id: int, *, by: str) -> None:
    """Give up a payload that no replay will understand, so that it stops being a problem."""
    failed = Delivery.objects.filter(id=delivery_id, outcome=Delivery.Outcome.FAILED)
    reason = Cause(DeliveryCause.DELIVERY_DISMISSED(by=by), *failed.values_list("reason", flat=True))
    if not failed.update(outcome=Delivery.Outcome.FILTERED, reason=reason, payload=None):
        raise Declined(_("This delivery has not failed."))


@transaction.atomic
def retry_after_change(ticket_id: int, *, if_at_cap: bool = False) -> None:
    """Retry a Ticket that had given up, for a setting that may have been in its way. Nobody has looked at the Ticket.

    So it must still be backed by the Policy, and gets no grant of budget.
    """
    with locking.changing(ticket_id) as ticket:
        if ticket.stage not in {Stage.BLOCKED, Stage.FAILED, Stage.IDLE} or (ticket.at_cap and not if_at_cap):
            return
        if resume.objections_to(ticket.mandate, versions.current().policy):
            return
        ticket.at_cap = False
        _lift(ticket)
        wake_worker.queue_turn(ticket, Priority.WAKE)


def _lift(ticket: Ticket) -> None:
    wake_worker.unblock_ticket(ticket)
    advice.renew(ticket)
    inputs.leave_note(ticket, RETRY_NOTE)


def _was_just_retried(ticket: Ticket) -> bool:
    note = ticket.inputs.filter(note=RETRY_NOTE).order_by("id").last()
    return note is not None and not ticket.reports.filter(created_at__gt=note.created_at).exists()


def _why_no_retry(ticket: Ticket) -> str:
    if ticket.stage == Stage.REVIEW:
        return _("There is nothing to retry: the Ticket's pull request is waiting for a review.")
    if ticket.stage == Stage.ANSWER:
        return _("There is nothing to retry: the Ticket is waiting for an answer to its question.")
    return _("There is nothing to retry: the Ticket is being worked on.")


def _why_no_reply(mandate: Mandate) -> str:
    if mandate.status == MandateEnd.Status.WITHDRAWN:
        return _("The Ticket was stopped, and its Mandate is withdrawn. Make a new request instead.")
    return _("The Policy no longer allows this Ticket's work, so its Mandate is revoked. Make a new request instead.")


def _lock_candidate(trigger_id: int) -> tuple[Candidate, Thread]:
    candidates = Candidate.objects.select_related("trigger")
    thread = locking.lock_thread(candidates.get(pk=trigger_id).thread_id)
    return candidates.get(pk=trigger_id), thread
