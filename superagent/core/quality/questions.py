"""Recognising a question that the model has answered before."""

import hashlib

from policy.schema import Policy
from prompts import assembly
from superagent.config import store
from superagent.core.ports.snapshot import Case


def digest(source: str, case: Case, policy: Policy) -> str:
    """Returns a hash of all that an assessment depends on: the case, the rules, the prompt and the model."""
    rules = [(rule.id, rule.name, rule.instruction) for rule in policy.enabled_rules]
    model = store.current().models.for_role("eval")
    asked = model and (model.provider, model.name, model.base_url)
    everything = source, case.model_dump_json(), assembly.assessment_instructions(rules), asked
    return hashlib.sha256(repr(everything).encode()).hexdigest()
