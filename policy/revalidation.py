"""Whether what was granted under an earlier Policy would still be granted today."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from policy.gate import Admission, GateFacts, gate
from policy.schema import Mode, Rule


class Objection(StrEnum):
    SOURCE_GONE = "source_gone"
    SENDER_NOT_ALLOWED = "sender_not_allowed"
    MODE_LEFT_AUTO = "mode_left_auto"
    RULE_CHANGED = "rule_changed"


@dataclass(frozen=True)
class Grant:
    strength: Admission
    rules: Sequence[Rule]  # the rules that matched, as they were worded then


def objections(grant: Grant, request: GateFacts, *, listening: bool, rules: Sequence[Rule]) -> list[Objection]:
    """Returns why the grant would not be made today, given today's facts about its request and the enabled `rules`."""
    inferred = grant.strength is Admission.INFERRED
    # The mode has an objection of its own, and is not held against the sender.
    admission = gate(replace(request, mode=Mode.AUTO)).admission
    instructions = {rule.id: rule.instruction for rule in rules}
    raised = {
        Objection.SOURCE_GONE: not listening,
        Objection.SENDER_NOT_ALLOWED: admission not in {grant.strength, Admission.EXPLICIT},
        Objection.MODE_LEFT_AUTO: inferred and request.mode is not Mode.AUTO,
        Objection.RULE_CHANGED: any(instructions.get(rule.id) != rule.instruction for rule in grant.rules),
    }
    return [objection for objection, applies in raised.items() if applies]
