"""Whether work that nobody asked the agent for may start. A model describes the Thread; this code decides."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from policy.schema import Rule
from superagent.config.text import folded

# A quotation needs a short word or two Chinese characters, counted in UTF-8. Anything less is found in any text.
FEWEST_QUOTED_BYTES = 4
_AROUND_A_QUOTATION = " \"'`“”‘’「」『』.,。"


class Target(StrEnum):
    SPECIFIED = "specified"
    EXISTING_STANDARD = "existing_standard"
    UNDETERMINED = "undetermined"


@dataclass(frozen=True)
class Judgement:
    id: str
    matched: bool
    reason: str


@dataclass(frozen=True)
class Assessment:
    rules: tuple[Judgement, ...]
    about_this_project: bool
    implementation_requested: bool
    target: Target
    open_design_decision: bool
    intent_evidence: tuple[str, ...]
    title: str
    scope: str
    reason: str
    duplicate_of: str = ""

    @property
    def matched(self) -> list[str]:
        return [judgement.id for judgement in self.rules if judgement.matched]


class Shortfall(StrEnum):
    """Why a valid assessment does not lead to an accept. These are a Decision's reason codes."""

    DIRECTION_UNSETTLED = "direction_unsettled"
    NO_RULE_MATCHED = "no_rule_matched"
    NO_INTENT_EVIDENCE = "no_intent_evidence"


class InvalidAssessment(Exception):
    """The model did not judge exactly the enabled rules."""


def shortfalls(assessment: Assessment, rules: Sequence[Rule], texts: Sequence[str]) -> list[Shortfall]:
    """Returns what stands against an accept. `rules` are the enabled rules, and `texts` are people's messages."""
    if sorted(judgement.id for judgement in assessment.rules) != sorted(rule.id for rule in rules):
        ids = ", ".join(rule.id for rule in rules)
        raise InvalidAssessment(f"it must judge each of these rules once, and no other: {ids}")
    settled = (
        assessment.about_this_project
        and assessment.implementation_requested
        and assessment.target is not Target.UNDETERMINED
        and not assessment.open_design_decision
    )
    # One invented quotation discredits the answer, however many real ones stand beside it.
    evidence, plain_texts = assessment.intent_evidence, [plain(text) for text in texts]
    quoted = bool(evidence) and all(_is_in(plain_texts, each) for each in evidence)
    holds = {
        Shortfall.DIRECTION_UNSETTLED: settled,
        Shortfall.NO_RULE_MATCHED: bool(assessment.matched),
        Shortfall.NO_INTENT_EVIDENCE: quoted,
    }
    return [shortfall for shortfall, met in holds.items() if not met]


def quotes(quotation: str, text: str) -> bool:
    """Returns whether the text holds the quotation, ignoring letter case, white space and the width of characters."""
    return _is_in([plain(text)], quotation)


def _is_in(plain_texts: Sequence[str], quotation: str) -> bool:
    words = bare(quotation)
    is_telling = len("".join(filter(str.isalnum, words)).encode()) >= FEWEST_QUOTED_BYTES
    return is_telling and any(words in text for text in plain_texts)


def bare(quotation: str) -> str:
    """Returns the plain words, without the marks and the full stop that a model may put around them."""
    return plain(quotation).strip(_AROUND_A_QUOTATION)


def plain(text: str) -> str:
    return " ".join(folded(text).split())
