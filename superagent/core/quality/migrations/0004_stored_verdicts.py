"""Starts each verdict's history, and has each message count once, by its latest assessment and its latest verdict."""

import hashlib
from collections import defaultdict
from typing import Any

from django.db import migrations

COLUMNS = ["message", "counts", "stratum", "worth_taking", "missed_rule"]


def start_histories(apps: Any, editor: Any) -> None:
    entry = apps.get_model("quality.ReviewEntry")
    entry.objects.bulk_create(
        entry(decision_id=it.pk, verdict=it.verdict, rule=it.rule, by=it.by, at=it.at, is_start=bool(it.started_id))
        for it in apps.get_model("quality.Review").objects.order_by("at", "pk")
    )


def count_once(apps: Any, editor: Any) -> None:
    evidence = apps.get_model("evals.Evidence")
    reviews = apps.get_model("quality.Review").objects.in_bulk()
    for thread in list(evidence.objects.values_list("decision__thread", flat=True).distinct()):
        rows = evidence.objects.filter(decision__thread=thread).select_related("decision").order_by("pk")
        heard = list(apps.get_model("threads.Trigger").objects.filter(thread=thread, is_edit=False).order_by("id"))
        by_message = defaultdict(list)
        for row in rows:
            row.message = _message(row, heard)
            by_message[row.message].append(row)
        for alike in by_message.values():
            _settle(alike, reviews)
        evidence.objects.bulk_update(rows, COLUMNS)


def _message(row: Any, heard: list[Any]) -> str:
    """A backtest kept no key of its message. If that was never heard, it goes by its words until the next backtest."""
    decision, said = row.decision, row.case["snapshot"]["requests"][-1]
    words = f"{said['author']}\n{said['text'][:1000]}"
    same = [each for each in heard if f"{each.actor_name}\n{each.text[:1000]}" == words]
    if not (triggers := list(decision.triggers.order_by("happened_at", "sequence", "id")) or same[:1]):
        return f"{decision.thread_id}:words:{hashlib.sha256(words.encode()).hexdigest()[:16]}"
    return f"{triggers[-1].source_id}:{triggers[-1].key}" + ":duplicate" * ("duplicate" in decision.reasons)


def _settle(alike: list[Any], reviews: dict[int, Any]) -> None:
    judged = max((row for row in alike if row.pk in reviews), key=lambda row: reviews[row.pk].at, default=None)
    for number, row in enumerate(alike, 1):
        later = {each.decision.policy_version_id for each in alike[number:] if each.mode == row.mode}
        row.counts = (
            "nowhere" if row.decision.policy_version_id in later else "in_its_version" if later else "everywhere"
        )
        if number > 1:
            row.stratum = "same" if alike[number - 2].positive == row.positive else "changed"
        if judged:
            review = reviews[judged.pk]
            row.worth_taking = judged.positive == (review.verdict == "right")
            row.missed_rule = [*judged.decision.rules, ""][0] if judged.positive and row.worth_taking else review.rule


class Migration(migrations.Migration):
    dependencies = [("quality", "0003_causes")]
    operations = [migrations.RunPython(each, migrations.RunPython.noop) for each in (start_histories, count_once)]
