"""What the marks add up to. A call that failed is in no figure, and an invalid answer is never right."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from policy.intervals import Proportion, wilson
from superagent.core.evals.model_verdict import Outcome
from superagent.ops.scoring.marking import FAILED, INVALID, Mark
from superagent.ops.scoring.starter import LANGUAGES


@dataclass(frozen=True)
class Figure:
    label: str
    hits: int
    total: int

    @property
    def share(self) -> Proportion:
        return wilson(self.hits, self.total)


def figures(marks: Sequence[Mark]) -> dict[str, Figure]:
    answered = [each for each in marks if each.got != FAILED]
    assessed = [each for each in answered if each.labelled.task == "assess"]
    routed = [each for each in answered if each.labelled.task != "assess"]
    found = {
        "valid": _count("Valid answers", (each.got != INVALID for each in answered)),
        "right": _count("Right", (each.is_right for each in answered)),
    }
    for code, language in LANGUAGES.items():
        in_it = (each.is_right for each in answered if each.labelled.language == code)
        found[f"right_{code}"] = _count(f"Right, in {language}", in_it)
    for task, group in {"routing": routed, "assessment": assessed}.items():
        wanted = [each for each in group if each.labelled.expect is Outcome.ACCEPT]
        unwanted = [each for each in group if each.labelled.expect is not Outcome.ACCEPT]
        name = task.capitalize()
        found |= {
            f"{task}_right": _count(f"{name}: right", (each.is_right for each in group)),
            f"{task}_unwanted": _count(f"{name}: unwanted accepts", (each.got == Outcome.ACCEPT for each in unwanted)),
            f"{task}_missed": _count(f"{name}: missed work", (each.got != Outcome.ACCEPT for each in wanted)),
        }
    return found


def _count(label: str, outcomes: Iterable[bool]) -> Figure:
    results = list(outcomes)
    return Figure(label, sum(results), len(results))
