"""Whether yesterday's grant stands under today's Policy."""

from dataclasses import replace

import pytest

from policy.gate import Addressing, Admission, GateFacts, Standing
from policy.revalidation import Grant, objections
from policy.schema import DEFAULT_RULES, AdmissionRow, Mode

COPY, VISUAL = DEFAULT_RULES
MENTION = GateFacts(Standing.LISTED, Addressing.MENTION, False, True, Mode.AUTO, AdmissionRow())
REMARK = replace(MENTION, addressing=Addressing.NONE)
EXPLICIT, INFERRED = Grant(Admission.EXPLICIT, []), Grant(Admission.INFERRED, [COPY])


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        ({}, []),
        ({"mode": Mode.OFF}, []),
        ({"standing": Standing.UNLISTED, "row": AdmissionRow(unlisted_addressed="explicit")}, []),
        ({"standing": Standing.UNLISTED}, ["sender_not_allowed"]),
        ({"standing": Standing.UNLISTED, "row": AdmissionRow(unlisted_addressed="inferred")}, ["sender_not_allowed"]),
        ({"standing": Standing.LISTED_BOT}, ["sender_not_allowed"]),
    ],
)
def test_explicit_grant_needs_the_same_strength_and_no_mode(today, expected):
    assert objections(EXPLICIT, replace(MENTION, **today), listening=True, rules=[]) == expected


@pytest.mark.parametrize(
    ("today", "rules", "expected"),
    [
        ({}, [COPY], []),
        ({}, [VISUAL, COPY.model_copy(update={"name": "Renamed"})], []),
        ({}, [VISUAL], ["rule_changed"]),
        ({}, [COPY.model_copy(update={"instruction": "Only headings."})], ["rule_changed"]),
        ({"mode": Mode.OBSERVE}, [COPY], ["mode_left_auto"]),
        ({"mode": Mode.OFF}, [COPY], ["mode_left_auto"]),
        ({"row": AdmissionRow(listed_unaddressed="ignore")}, [COPY], ["sender_not_allowed"]),
    ],
)
def test_inferred_grant_needs_auto_its_cell_and_its_rules(today, rules, expected):
    assert objections(INFERRED, replace(REMARK, **today), listening=True, rules=rules) == expected


def test_no_grant_outlives_its_source():
    assert objections(EXPLICIT, MENTION, listening=False, rules=[]) == ["source_gone"]
