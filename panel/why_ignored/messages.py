"""What became of stored messages."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from panel.display.badges import badge
from panel.display.senders import sender_name
from panel.display.stored_text import worded
from panel.why_ignored import reasons
from panel.why_ignored.diagnosis import Diagnosis
from policy import versions
from policy.gate import Basis
from policy.models import PolicyVersion
from policy.schema import Policy
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import HELD, Input
from superagent.core.tickets.speech import awaited_replies
from superagent.ops.configuration import refused_senders
from superagent.work.models import Work
from superagent.work.pause import is_paused

_UNLISTED = {Basis.UNLISTED_ADDRESSED, Basis.UNLISTED_UNADDRESSED, Basis.UNLISTED_BOT}
_NOTHING = {Decision.Kind.IGNORE, Decision.Kind.UNAVAILABLE}
_FINAL = {Reason.STOPPED, Reason.DUPLICATE}


def explainable(triggers: QuerySet[Trigger]) -> QuerySet[Trigger]:
    return triggers.select_related("candidate", "source", "thread").annotate(sender=sender_name())


def diagnoses(triggers: Sequence[Trigger]) -> dict[int, Diagnosis]:
    """Returns what became of each Trigger, by its id. The Triggers must come from `explainable`."""
    if not triggers:
        return {}
    version = versions.current()
    links = Decision.triggers.through.objects.filter(trigger__in=triggers).select_related("decision__ticket")
    decisions = {link.trigger_id: link.decision for link in links.order_by("decision")}
    given = Input.objects.filter(trigger__in=triggers, state__in=[*HELD, Input.State.WITHHELD, Input.State.RELEASED])
    inputs = {each.trigger_id: each for each in given.select_related("ticket").order_by("owned", "id")}
    evals = Work.objects.filter(kind="eval", key__in={str(each.thread_id) for each in triggers})
    errors, paused = dict(evals.values_list("key", "error")), is_paused()
    unlisted = refused_senders.unlisted(triggers, version.policy)

    def diagnosis(trigger: Trigger) -> Diagnosis:
        state, decision, held = trigger.candidate.state, decisions.get(trigger.id), inputs.get(trigger.id)
        if state == Candidate.State.WITHHELD or (held and held.state == Input.State.WITHHELD and held.ticket.is_open):
            return _withheld(trigger, version.policy)
        if state == Candidate.State.WAITING:
            return _waiting(errors.get(str(trigger.thread_id), ""), paused=paused)
        if held and held.state != Input.State.WITHHELD and not _outweighs(decision, trigger.candidate, held):
            return _delivered(held)
        if decision:
            return _decided(trigger, decision, version, is_unlisted=trigger.id in unlisted)
        return Diagnosis(_("Stored"), _("No Decision has been made about it."))

    return {each.id: diagnosis(each) for each in triggers}


def _outweighs(decision: Decision | None, candidate: Candidate, given: Input) -> bool:
    """Whether to show the Decision, from a stop check or a bot's Eval, although a Ticket got the message too."""
    if not decision or Reason.FOLLOW_UP in decision.reasons:
        return False
    return decision.kind not in _NOTHING or not (candidate.state == Candidate.State.OWNED or given.party)


def _withheld(trigger: Trigger, policy: Policy) -> Diagnosis:
    by_policy = policy.of(trigger.source_id).withholds(private=trigger.thread.private)
    if trigger.candidate.state != Candidate.State.WITHHELD and not by_policy:
        text = _("The sender is not on the allowed list, and the Ticket has had as much from such senders as it takes.")
        return Diagnosis(_("Withheld"), text, "warn", can_release=True)
    text = _("The sender is not on the allowed list, so no model sees this until an operator releases it.")
    advice = _("To let all such follow-ups through, set this to deliver.")
    setting = f"policy.sources.{trigger.source_id}.unlisted_followups"
    return Diagnosis(_("Withheld"), text, "warn", advice, setting, can_release=True)


def _waiting(error: str, *, paused: bool) -> Diagnosis:
    if paused:
        text = _("Work is paused, so it has not been evaluated.")
        return Diagnosis(_("Waiting"), text, "warn", _("Resume the work."))
    if error:
        text = _("Its Eval is being tried again: %(error)s") % {"error": worded(error)}
        return Diagnosis(_("Waiting"), text, "warn")
    return Diagnosis(_("Waiting"), _("It is stored, and waits for its Eval."), "accent")


def _delivered(given: Input) -> Diagnosis:
    if awaited_replies.was_read(given):
        text = _("The Ticket's worker has read it.")
    elif given.state == Input.State.UNREAD:
        text = _("It went to the Ticket, whose worker has not read it yet.")
    else:
        text = _("The Ticket ended before its worker read it.")
    return Diagnosis(_("Delivered"), text, "good", ticket=given.ticket, is_heard=True)


def _decided(trigger: Trigger, decision: Decision, version: PolicyVersion, *, is_unlisted: bool) -> Diagnosis:
    label, tone = badge("decision", "would_accept" if decision.would_accept else decision.kind)
    diagnosis = Diagnosis(str(label), reasons.in_words(decision), tone, ticket=decision.ticket)
    if decision.kind not in _NOTHING or Reason.FOLLOW_UP in decision.reasons:
        return replace(diagnosis, is_heard=True)
    advice, setting = reasons.advice_on(decision, trigger, version.policy)
    was_unlisted = bool(trigger.actor_id and _UNLISTED.intersection(decision.reasons))
    if was_unlisted and not is_unlisted:
        advice, setting = _("The sender is listed now. Evaluate the message again, or have them write again."), ""
    is_refused_again = was_unlisted and decision.policy_version_id == version.number
    can_allow = was_unlisted and is_unlisted
    can_evaluate = not (is_refused_again or _FINAL.intersection(decision.reasons))
    return replace(diagnosis, advice=advice, setting=setting, can_allow=can_allow, can_evaluate=can_evaluate)
