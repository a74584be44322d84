"""Looking at the team's prompts: what the models would be told, and overrides whose default has changed."""

from django.db import transaction

from policy.schema import Policy
from prompts import assembly, upgrades
from superagent.config import store
from superagent.config.store import Document
from superagent.ops import audit
from superagent.ops.configuration import config_change, documents
from superagent.ops.configuration.edit_conflicts import EditBasis


def instructions() -> dict[str, str]:
    """Returns the instructions in force, by who reads them."""
    rules = Policy.model_validate(documents.current()["policy"]).enabled_rules
    return {
        "worker": assembly.worker_instructions(),
        "outside_agent": assembly.agent_instructions(),
        "routing": assembly.routing_instructions(),
        "assessment": assembly.assessment_instructions([(rule.id, rule.name, rule.instruction) for rule in rules]),
        "stop_check": assembly.stop_check_instructions(),
        "delegate": assembly.part("delegate"),
        "compaction": assembly.part("compaction"),
    }


@transaction.atomic
def preview(prompts: Document) -> dict[str, str]:
    """Returns the instructions that saving these prompts would give. It stores nothing, and raises as a save would."""
    basis = EditBasis.of(documents.whole(store.lock()), ["prompts"])
    config_change.apply({"prompts": prompts}, author="preview", replacing=basis)
    texts = instructions()
    transaction.set_rollback(True)
    return texts


@transaction.atomic
def choose_default(part: str, *, keep_mine: bool, basis: EditBasis, author: str) -> None:
    """Choose between an override and its new default. Raises EditConflict if the prompts have changed meanwhile."""
    basis.require_fresh(documents.whole(store.lock()))
    if part in [changed.part for changed in upgrades.changed_defaults()]:
        (upgrades.keep_mine if keep_mine else upgrades.use_new_default)(part, author=author)
        audit.record(author, "keep-override" if keep_mine else "use-new-default", f"prompts.overrides.{part}")
