from dataclasses import replace

import pytest

from superagent.core.tickets.stage import AssignmentState, StageFacts, Status, stage_of

RUNNING = StageFacts(
    start_failed=False, question_open=False, status=None, reviewable=True, assignment=AssignmentState.RUNNING
)


@pytest.mark.parametrize(
    ("facts", "stage"),
    [
        ({"start_failed": True, "question_open": True}, "person/delivery"),
        ({"question_open": True, "status": Status.READY}, "person/answer"),
        ({"status": Status.READY, "assignment": AssignmentState.PENDING}, "person/review"),
        ({"status": Status.READY, "reviewable": False}, "working"),
        ({"status": Status.BLOCKED}, "person/blocked"),
        ({"status": Status.FAILED}, "person/failed"),
        ({"assignment": None}, "working/queued"),
        ({"status": Status.WAITING, "assignment": AssignmentState.PENDING}, "working/queued"),
        ({"status": Status.WAITING}, "idle"),
        ({"assignment": AssignmentState.ENDED}, "idle"),
        ({"status": Status.PROGRESS}, "working"),
    ],
)
def test_first_matching_row_wins(facts, stage):
    assert stage_of(replace(RUNNING, **facts)) == stage
