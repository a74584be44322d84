"""Explicit messages: the model says what they want, and no more than that."""

from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.evals import stop_requests
from superagent.core.evals.batch import Batch
from superagent.core.evals.commit_decision import Outdated, committing
from superagent.core.evals.model_verdict import Judge, Outcome
from superagent.core.evals.models import Decision, Reason
from superagent.core.evals.snapshot import EvalView, can_take_more
from superagent.core.ports.assessor import Action, Routing
from superagent.core.ports.channel import Reaction
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import accept, resume
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies
from superagent.work.lease import Lease


def route(batch: Batch, view: EvalView, lease: Lease) -> None:
    is_start = batch.request.trigger.actor_is_operator
    if is_start and _decide_start_without_a_model(batch, view, lease):
        return
    verdict = Judge(view.case, lease, attachments=view.attachments).route()
    answer, ticket = verdict.answer, view.ticket(verdict.ticket)
    joins = verdict.outcome is Outcome.ATTACH and ticket and ticket.id not in view.out_of_reach
    with committing(batch, lease, view, named=None if verdict.outcome is Outcome.DUPLICATE else ticket) as thread:
        if is_start and not (verdict.outcome is Outcome.ACCEPT or joins):
            _leave_to_operator(batch, Reason.TURNED_DOWN, Cause(WorkCause.START_TURNED_DOWN(), answer.reason))
        elif verdict.outcome is Outcome.STOP:
            stop_requests.obey(batch, thread, answer=answer, only=ticket)
        elif verdict.outcome is Outcome.ATTACH and ticket and ticket.id in view.out_of_reach:
            batch.ignore(Reason.OUT_OF_REACH, answer=answer)
            agent_messages.say_where_to_ask(batch.request.trigger, ticket)
        elif verdict.outcome is Outcome.ATTACH and ticket:
            _attach(batch, thread, view, answer, ticket)
        elif verdict.outcome is Outcome.DUPLICATE and ticket:
            _point_to(batch, answer, ticket)
        elif verdict.outcome is Outcome.ACCEPT:
            _accept(batch, thread, view, answer)
        elif verdict.outcome is Outcome.DECLINE:
            batch.ignore(Reason.CANNOT_DO, answer=answer)
            agent_messages.say_cannot_do(batch.request.trigger, answer.cannot)
        else:
            note_no_request(batch, answer)


def note_no_request(batch: Batch, answer: Routing | None = None) -> None:
    """Record that the messages ask for nothing, and react to the explicit ones that address the agent."""
    batch.ignore(Reason.NO_WORK_REQUESTED, answer=answer)
    if batch.request.is_explicit:
        _react(batch, Reaction.NOTED)


def check_for_stop(batch: Batch, view: EvalView, lease: Lease) -> None:
    """Ask the model whether an owned message is a stop, and obey if so. Otherwise it stays with its Ticket."""
    verdict = Judge(view.case, lease, attachments=view.attachments).check_for_stop()
    answer, ticket = verdict.answer, view.ticket(verdict.ticket)
    with committing(batch, lease, view, named=ticket) as thread:
        if verdict.outcome is Outcome.STOP:
            stop_requests.obey(batch, thread, answer=answer, only=ticket)
        else:
            batch.move_to(Candidate.State.OWNED)
            batch.record(Decision.Kind.IGNORE, Reason.FOLLOW_UP, answer=answer)


def _decide_start_without_a_model(batch: Batch, view: EvalView, lease: Lease) -> bool:
    """Decide an operator's start if its Thread is closed or has a Ticket, or if they insist. Returns whether it was."""
    with committing(batch, lease, view) as thread:
        if working := thread.subscriptions.filter(own=True, ticket__outcome="").last():
            batch.move_to(Candidate.State.DECIDED)
            awaited_replies.settle(batch.rows)
            batch.record(Decision.Kind.IGNORE, Reason.DUPLICATE, ticket=working.ticket)
        elif view.is_closed:
            _leave_to_operator(batch, Reason.THREAD_CLOSED, WorkCause.START_ON_CLOSED())
        elif batch.request.trigger.decisions.filter(reasons__0=Reason.TURNED_DOWN.value).exists():
            _accept(batch, thread, view, None)
        else:
            return False
    return True


def _leave_to_operator(batch: Batch, reason: Reason, explanation: Cause) -> None:
    """Put a start that began no work in the needs-a-person queue, as nothing is said of it in its Thread."""
    batch.move_to(Candidate.State.UNAVAILABLE)
    batch.record(Decision.Kind.IGNORE, reason, explanation=explanation)


def _accept(batch: Batch, thread: Thread, view: EvalView, answer: Routing | None) -> None:
    """Without an answer, an operator has overruled the model, and the Ticket has its Thread's title."""
    title, scope = (answer.title, answer.scope) if answer else ("", "")
    terms = accept.Terms(batch.request, batch.version, view.workplace, view.snapshot, title, scope)
    ticket = accept.open_ticket(thread, batch.candidates, terms, leave=batch.set_aside)
    why = WorkCause.STARTED_ANYWAY()
    batch.record(Decision.Kind.ACCEPT, Reason.EXPLICIT_REQUEST, explanation=why, answer=answer, ticket=ticket)
    _react(batch, Reaction.ACCEPTED)


def _attach(batch: Batch, thread: Thread, view: EvalView, answer: Routing, named: Ticket) -> None:
    policy = batch.version.policy
    with locking.changing(named.id) as ticket:
        if not can_take_more(ticket, view.workplace):
            raise Outdated
        if not ticket.is_open and not resume.resume(ticket, policy):
            batch.move_to(Candidate.State.WAITING)  # the next Eval is no longer offered this Ticket
            return
        accept.attach(ticket, thread, batch.candidates, policy, leave=batch.set_aside)
    batch.record(Decision.Kind.ATTACH, Reason.EXPLICIT_REQUEST, answer=answer, ticket=ticket)
    _react(batch, Reaction.ACCEPTED)


def _point_to(batch: Batch, answer: Routing, original: Ticket) -> None:
    original.refresh_from_db()
    if not original.is_open:
        raise Outdated
    batch.move_to(Candidate.State.DECIDED)
    awaited_replies.settle(batch.rows)
    batch.record(Decision.Kind.IGNORE, Reason.DUPLICATE, answer=answer, ticket=original)
    _react(batch, Reaction.NOTED)
    if batch.request.trigger.is_addressed or answer.action is Action.ACCEPT:
        agent_messages.say_already_working(batch.request.trigger, original)


def _react(batch: Batch, reaction: Reaction) -> None:
    for candidate in batch.candidates:
        if candidate.trigger.is_addressed or (reaction is Reaction.ACCEPTED and candidate == batch.request):
            agent_messages.react(candidate.trigger, reaction)
