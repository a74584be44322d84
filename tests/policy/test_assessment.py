"""What code makes of a model's assessment."""

from dataclasses import replace

import pytest

from policy.assessment import Assessment, InvalidAssessment, Judgement, Target, quotes, shortfalls
from policy.schema import DEFAULT_RULES

TEXTS = ["The title", "Please change “Welcom”\r\nto “Welcome”.", "请把“登陆”改成“登录”。"]
COPY, VISUAL = Judgement("copy", True, ""), Judgement("visual", False, "")
PASSING = Assessment((COPY, VISUAL), True, True, Target.SPECIFIED, False, ("Please change",), "", "", "")


def judged(**changes):
    return shortfalls(replace(PASSING, **changes), DEFAULT_RULES, TEXTS)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"target": Target.EXISTING_STANDARD}, []),
        ({"rules": (replace(VISUAL, matched=True), COPY)}, []),
        ({"about_this_project": False}, ["direction_unsettled"]),
        ({"implementation_requested": False}, ["direction_unsettled"]),
        ({"target": Target.UNDETERMINED}, ["direction_unsettled"]),
        ({"open_design_decision": True}, ["direction_unsettled"]),
        ({"rules": (replace(COPY, matched=False), VISUAL)}, ["no_rule_matched"]),
        ({"intent_evidence": ()}, ["no_intent_evidence"]),
        ({"intent_evidence": ("Please change", "and delete the tests")}, ["no_intent_evidence"]),
        ({"open_design_decision": True, "intent_evidence": ()}, ["direction_unsettled", "no_intent_evidence"]),
    ],
)
def test_every_condition_is_needed_and_each_has_its_reason(changes, expected):
    assert judged(**changes) == expected


@pytest.mark.parametrize(
    "rules",
    [(), (COPY,), (COPY, COPY), (COPY, VISUAL, COPY), (COPY, VISUAL, Judgement("anything", True, ""))],
    ids=["none", "one missing", "one in another's place", "one twice", "unknown"],
)
def test_answer_must_judge_each_enabled_rule_exactly_once(rules):
    with pytest.raises(InvalidAssessment, match="copy, visual"):
        judged(rules=rules)


@pytest.mark.parametrize("words", ["PLEASE  change", "“Welcom” to “Welcome”", '"Please change."', "改成", "ｔｉｔｌｅ"])
def test_quotation_may_differ_in_case_spacing_and_width(words):
    assert any(quotes(words, text) for text in TEXTS)


@pytest.mark.parametrize("words", ["", " ", "...", "e", "to", "请", "Please … Welcome", "title Please", "Do change"])
def test_scrap_paraphrase_or_splice_is_no_quotation(words):
    assert judged(intent_evidence=(words,)) == ["no_intent_evidence"]
