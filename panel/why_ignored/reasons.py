"""A Decision's reason codes, in plain words."""

from collections.abc import Iterable

from django.utils.translation import gettext_lazy as _

from policy.schema import Policy
from superagent.config.causes import Cause
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.threads.models import Trigger
from superagent.core.tickets.spend_caps import daily_cap_in

WORDS = {
    "explicit_request": _("It is an explicit request."),
    "rule_matched": _("Nobody asked the agent, but it matches a rule."),
    "stop_requested": _("It tells the agent to stop."),
    "follow_up": _("It is no stop, so it stays with its Ticket."),
    "listed_addressed": _("It addresses the agent, and the sender was on the allowed list."),
    "bot_list": _("The sender is a bot that was on the bot list."),
    "unlisted_addressed": _("The sender was not on the allowed list."),
    "unlisted_unaddressed": _("The sender was not on the allowed list, and did not address the agent."),
    "listed_unaddressed": _("It does not address the agent, and the Policy ignores such messages here."),
    "not_received": _("It does not address the agent, which only listens for mentions here."),
    "unlisted_bot": _("The sender is a bot that was not on the bot list."),
    "mode_off": _("It is no explicit request, and the mode was off."),
    "observe_mode": _("It matches a rule, but the mode was observe, which starts no work that nobody asked for."),
    "backtest": _("A backtest judged it afterwards, which starts no work."),
    "no_rule_matched": _("Nobody asked the agent, and it matches no enabled rule."),
    "direction_unsettled": _("Nobody asked the agent, and what should be done is not settled."),
    "no_intent_evidence": _("The model could not quote anyone who wants this done."),
    "no_work_requested": _("It was taken for thanks or an aside, not for a request."),
    "cannot_do": _("It asks only for something that the agent cannot do, such as a label or a merge."),
    "out_of_reach": _("It adds to a Ticket that this conversation may not join, because one of the two is private."),
    "duplicate": _("A Ticket has this work already."),
    "thread_closed": _("No work was started, because the conversation is closed or gone."),
    "turned_down": _("The model saw no work to start in it."),
    "stopped": _("A later stop in the conversation covers it."),
    "too_old": _("It was over a day old when it was first seen."),
    "unconfirmed": _("Someone other than its author may have edited it."),
    "bot_rounds": _("This bot has started three Tickets here already."),
    "too_many": _("The sender is not on the allowed list, and this conversation was assessed three times that day."),
    "dismissed": _("An operator dismissed it."),
    "source_disabled": _("Its Source was switched off."),
    "eval_failed": _("The model gave no usable answer."),
    "daily_cap": _("The day's spending limit was reached."),
}

_ASK = _("To ask for the work, mention the agent and say what it should do.")
_LET_IN = _("Mention the agent, or set this cell of the admission table to inferred.")
# By reason code: the advice that would change the Decision, and the key of the setting that it is about.
_ADVICE = {
    "unlisted_addressed": (_("Add the sender to the allowed list."), "policy.sources.{source}.allowed"),
    "unlisted_bot": (_("Add it to the bot list."), "policy.sources.{source}.bots"),
    "unlisted_unaddressed": (
        _("To have such messages assessed, set this cell of the admission table to inferred."),
        "policy.sources.{source}.admission.{scope}.unlisted_unaddressed",
    ),
    "listed_unaddressed": (_LET_IN, "policy.sources.{source}.admission.{scope}.listed_unaddressed"),
    "not_received": (_("Mention the agent, or have the Source receive every message here."), "{receiving}"),
    "mode_off": (_("Mention the agent, or set the mode to observe or auto."), "{mode}"),
    "observe_mode": (_("Mention the agent, or set the mode to auto."), "{mode}"),
    "no_rule_matched": (_("Mention the agent, or add a rule for work of this kind."), "policy.rules"),
    "direction_unsettled": (_ASK, ""),
    "no_intent_evidence": (_ASK, ""),
    "no_work_requested": (_ASK, ""),
    "stopped": (_ASK, ""),
    "thread_closed": (_("Reopen it, then evaluate this again."), ""),
    "turned_down": (_("Evaluate it again to start the work all the same."), ""),
    "too_old": (_("Evaluate it again if it still stands."), ""),
    "unconfirmed": (_("Evaluate it again if the words are its author's."), ""),
    "source_disabled": (_("Switch the Source on."), "sources.{source}.enabled"),
    "eval_failed": (_("Check the model's settings, then evaluate it again."), "models.default"),
    "daily_cap": (_("Raise the limit or wait for the next UTC day, then evaluate it again."), "execution.{cap}"),
}


def codes_of(decision: Decision) -> list[str]:
    """Returns the reason codes without `gate_refused`, which adds nothing to the gate's rule that follows it."""
    return [code for code in decision.reasons if code != Reason.GATE_REFUSED]


def in_words(decision: Decision) -> str:
    return codes_in_words(decision.reasons)


def codes_in_words(codes: Iterable[str]) -> str:
    """Words reason, shortfall and basis codes. The Cause joins the sentences as their language does."""
    return str(Cause([WORDS.get(code, code) for code in codes if code != Reason.GATE_REFUSED]))


def advice_on(decision: Decision, trigger: Trigger, policy: Policy) -> tuple[str, str]:
    advice, key = next((_ADVICE[code] for code in codes_of(decision) if code in _ADVICE), ("", ""))
    source, cap = trigger.source, daily_cap_in(decision.explanation)
    return str(advice), key.format(
        source=source.name,
        scope=trigger.scope,
        receiving=diagnostics_of(source.kind).receiving_setting(source.name),
        mode=f"policy.sources.{source.name}.mode" if policy.of(source.name).mode else "policy.mode",
        cap=cap["setting"] if cap else "daily_usd",
    )
