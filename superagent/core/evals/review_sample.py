"""Keeping an assessment so that people can review it, and so that it can be run again.

A verdict says whether a message was worth taking, so it holds for every assessment of that message.
"""

import random
from datetime import timedelta

from django.utils import timezone

from superagent.config.redaction import redact_within
from superagent.core.evals.models import Decision, Evidence, Reason
from superagent.core.ports.snapshot import Case

SAMPLED_A_WEEK = 20
LARGEST_WEIGHT = 50


def message_id(source: str, event_key: str) -> str:
    """Returns a message's name in `Evidence.message`, which is the same whether it was heard or read by a backtest."""
    return f"{source}:{event_key}"


def keep(decision: Decision, case: Case, mode: str, *, message: str = "", digest: str = "") -> None:
    """Keep the assessment in place of the message's earlier ones. The Decision's Thread must be locked.

    `message` is needed for a Decision that has no Trigger.
    """
    positive = decision.would_accept or decision.kind == Decision.Kind.ACCEPT
    message = message or _message_of(decision)
    earlier = Evidence.objects.filter(message=message).defer("case").order_by("pk")
    stratum = _stratum(positive, earlier.last())
    # An ignore is drawn once, or each backtest would give it another chance.
    drawn = earlier.filter(mode=mode, positive=False).last()
    if positive or stratum == Evidence.Stratum.CHANGED:
        weight = 1
    else:
        weight = drawn.weight if drawn else _draw(mode, decision.thread.source_id)
    shown = redact_within(case.model_dump(mode="json", exclude_defaults=True))
    kept = Evidence(decision=decision, message=message, mode=mode, positive=positive, case=shown, digest=digest)
    kept.stratum, kept.weight = stratum, weight
    if judged := earlier.exclude(worth_taking=None).last():
        kept.worth_taking, kept.missed_rule = judged.worth_taking, judged.missed_rule
    kept.save(force_insert=True)
    count_only(kept)


def count_only(evidence: Evidence) -> None:
    """Make this the assessment by which its message counts in its mode. The Decision's Thread must be locked."""
    others = Evidence.objects.filter(message=evidence.message, mode=evidence.mode).exclude(pk=evidence.pk)
    others.filter(decision__policy_version=evidence.decision.policy_version_id).update(counts=Evidence.Counts.NOWHERE)
    others.filter(counts=Evidence.Counts.EVERYWHERE).update(counts=Evidence.Counts.IN_ITS_VERSION)
    Evidence.objects.filter(pk=evidence.pk).update(counts=Evidence.Counts.EVERYWHERE)


def _stratum(positive: bool, earlier: Evidence | None) -> Evidence.Stratum:
    if not earlier:
        return Evidence.Stratum.FIRST
    return Evidence.Stratum.SAME if earlier.positive == positive else Evidence.Stratum.CHANGED


def _message_of(decision: Decision) -> str:
    """Messages that were judged together go by the last. Whether a duplicate was rightly left is another question."""
    triggers = list(decision.triggers.all())
    last = max(triggers, key=lambda trigger: trigger.order)
    if Reason.DUPLICATE in decision.reasons:
        return message_id(last.source_id, f"{last.key}:duplicate")
    earlier = Evidence.objects.filter(decision__triggers__in=triggers).exclude(message__endswith=":duplicate")
    return earlier.order_by("pk").values_list("message", flat=True).last() or message_id(last.source_id, last.key)


def _draw(mode: str, source: str) -> int:
    """Returns an ignore's weight in the sample, or 0. With more ignores fewer are drawn, so reviewing stays short."""
    lately = Evidence.objects.filter(
        mode=mode,
        positive=False,
        counts=Evidence.Counts.EVERYWHERE,
        decision__thread__source=source,
        created_at__gt=timezone.now() - timedelta(days=7),
    )
    weight = 1 + lately[: SAMPLED_A_WEEK * (LARGEST_WEIGHT - 1)].count() // SAMPLED_A_WEEK
    return 0 if random.randrange(weight) else weight
