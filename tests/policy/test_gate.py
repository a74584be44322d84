import csv
import itertools
from pathlib import Path

import pytest

from policy.gate import Addressing, Admission, GateFacts, Standing, gate
from policy.schema import AdmissionRow, Mode

ROWS = list(csv.DictReader(Path(__file__).with_name("gate.csv").read_text().splitlines()))
OPEN_TO_ALL = AdmissionRow(unlisted_addressed="explicit", unlisted_unaddressed="inferred")


def test_truth_table_is_whole():
    assert len({tuple(row.values())[:-1] for row in ROWS}) == 216


@pytest.mark.parametrize("row", ROWS, ids=lambda row: "-".join(row.values()))
def test_people_are_admitted_as_the_truth_table_says(row):
    facts = GateFacts(
        standing=Standing.LISTED if row["listed"] == "true" else Standing.UNLISTED,
        addressing=Addressing(row["addressing"]),
        thread_has_ticket=row["thread_has_ticket"] == "true",
        receives_all=row["receives_all"] == "true",
        mode=Mode(row["mode"]),
        row=AdmissionRow(unlisted_addressed=row["unlisted_addressed_cell"]),
    )
    assert gate(facts).admission == row["expected"]


def every_situation(standing):
    for facts in itertools.product(Addressing, [False, True], [False, True], Mode):
        yield GateFacts(standing, *facts, OPEN_TO_ALL)


def test_unlisted_bot_is_always_refused():
    assert {gate(facts).admission for facts in every_situation(Standing.UNLISTED_BOT)} == {Admission.REFUSED}


def test_listed_bot_is_at_most_inferred():
    for facts in every_situation(Standing.LISTED_BOT):
        heard = facts.addressing is not Addressing.NONE or facts.receives_all
        assert gate(facts).admission == ("inferred" if heard and facts.mode is not Mode.OFF else "refused")


def test_unaddressed_cells_can_be_swapped():
    row = AdmissionRow(listed_unaddressed="ignore", unlisted_unaddressed="inferred")
    verdicts = [
        gate(GateFacts(standing, Addressing.NONE, False, True, Mode.AUTO, row)).admission
        for standing in (Standing.LISTED, Standing.UNLISTED)
    ]
    assert verdicts == ["refused", "inferred"]
