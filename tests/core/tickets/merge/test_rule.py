from dataclasses import replace

import pytest

from superagent.core.ports.merger import Requirements
from superagent.core.tickets.inbox import rounds
from superagent.core.tickets.merge.rule import MergeFacts, Obstacle, PullReview, obstacle_to

APPROVAL = PullReview(approves=True, sha="head", by_person=True, listed=True, can_write=True)
STALE = replace(APPROVAL, sha="earlier")
FACTS = MergeFacts(
    own=True,
    ready=True,
    draft=False,
    lines=199,
    max_lines=200,
    head="head",
    reviews=[APPROVAL],
    required=Requirements(),
)
CASES = {
    "199 lines": ({}, None),
    "200 lines": ({"lines": 200}, Obstacle.TOO_LARGE),
    "unknown size": ({"lines": None}, Obstacle.TOO_LARGE),
    "draft": ({"draft": True}, Obstacle.DRAFT),
    "not ready": ({"ready": False}, Obstacle.NOT_READY),
    "someone else's": ({"own": False}, Obstacle.NOT_OWN),
    "no review": ({"reviews": []}, Obstacle.NO_APPROVAL),
    "stale approval": ({"reviews": [STALE]}, Obstacle.NO_APPROVAL),
    "bot's approval": ({"reviews": [replace(APPROVAL, by_person=False)]}, Obstacle.NO_APPROVAL),
    "stranger's approval": ({"reviews": [replace(APPROVAL, listed=False, can_write=False)]}, Obstacle.NO_APPROVAL),
    "unlisted writer's approval": ({"reviews": [replace(APPROVAL, listed=False)]}, None),
    "listed reader's approval": ({"reviews": [replace(APPROVAL, can_write=False)]}, None),
    "requested changes": ({"reviews": [APPROVAL, replace(STALE, approves=False)]}, Obstacle.CHANGES_REQUESTED),
    "two of two": ({"reviews": [APPROVAL] * 2, "required": Requirements(2)}, None),
    "one of two is stale": ({"reviews": [APPROVAL, STALE], "required": Requirements(2)}, Obstacle.REQUIRED_APPROVALS),
    "a spare stale one": ({"reviews": [APPROVAL, STALE], "required": Requirements(1)}, None),
    "the stale one may be a code owner's": (
        {"reviews": [APPROVAL, STALE], "required": Requirements(1, of_named_people=True)},
        Obstacle.REQUIRED_APPROVALS,
    ),
    "the Forge wants more": ({"required": Requirements(met=False)}, Obstacle.REQUIRED_APPROVALS),
}


@pytest.mark.parametrize(("changes", "obstacle"), CASES.values(), ids=CASES)
def test_merge_rule(changes, obstacle):
    assert obstacle_to(replace(FACTS, **changes)) is obstacle


@pytest.mark.parametrize(("heads", "spent"), [("abc", 3), ("aaa", 1), ("aaaa", 2), (["", ""], 2)])
def test_one_head_is_one_round_but_not_for_ever(heads, spent):
    assert rounds.count([head, turn] for turn, head in enumerate(heads)) == spent
