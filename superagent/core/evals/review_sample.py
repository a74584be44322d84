"""Keeping an assessment so that people can review it, and so that it can be run again."""

import random
from datetime import timedelta

from django.utils import timezone

from superagent.config.redaction import redact_within
from superagent.core.evals.models import Decision, Evidence
from superagent.core.ports.snapshot import Case

SAMPLED_A_WEEK = 20
LARGEST_WEIGHT = 50


def keep(decision: Decision, case: Case, mode: str, digest: str = "") -> None:
    positive = decision.would_accept or decision.kind == Decision.Kind.ACCEPT
    weight = 1 if positive else _draw(mode)
    shown = redact_within(case.model_dump(mode="json", exclude_defaults=True))
    Evidence.objects.create(decision=decision, mode=mode, positive=positive, weight=weight, case=shown, digest=digest)


def _draw(mode: str) -> int:
    """Returns an ignore's weight in the sample, or 0. With more ignores fewer are drawn, so reviewing stays short."""
    lately = Evidence.objects.filter(mode=mode, positive=False, created_at__gt=timezone.now() - timedelta(days=7))
    weight = 1 + lately[: SAMPLED_A_WEEK * (LARGEST_WEIGHT - 1)].count() // SAMPLED_A_WEEK
    return 0 if random.randrange(weight) else weight
