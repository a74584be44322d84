"""The expected figures were worked out by hand."""

import pytest

from policy.estimates import DecisionGroup, estimate


def near(share):
    return pytest.approx((share.value, share.low, share.high), abs=0.001)


def test_sampled_ignores_stand_for_all_of_them():
    # 8 of 10 accepts were right. 1 of 10 sampled ignores was wrong, so 10 of the 100: 10 missed beside 8 taken.
    found = estimate(
        [
            DecisionGroup(8, True, 1, False),
            DecisionGroup(2, True, 1, True),
            DecisionGroup(9, False, 10, False),
            DecisionGroup(1, False, 10, True),
            DecisionGroup(90, False, 0, None),
        ]
    )
    assert near(found.precision) == (0.8, 0.4902, 0.9433)
    assert near(found.missed) == (10 / 18, 1.787 / (1.787 + 9.433), 40.42 / (40.42 + 4.902))
    assert (found.reviewed, found.accepts, found.ignores) == (20, 10, 100)


def test_ignore_that_stands_for_more_counts_for_more():
    found = estimate(
        [
            DecisionGroup(10, True, 1, False),
            DecisionGroup(5, False, 1, False),
            DecisionGroup(1, False, 5, True),
            DecisionGroup(4, False, 0, None),
        ]
    )
    assert found.missed.value == pytest.approx(5 / 15)


def test_ignore_that_someone_picked_changes_no_figure():
    sample = [DecisionGroup(5, True, 1, False), DecisionGroup(5, False, 2, False)]
    assert estimate([*sample, DecisionGroup(5, False, 0, True)]) == estimate(
        [*sample, DecisionGroup(5, False, 0, None)]
    )


def test_few_right_ignores_among_many_prove_little():
    found = estimate(
        [DecisionGroup(20, True, 1, False), DecisionGroup(5, False, 1, False), DecisionGroup(995, False, 1, None)]
    )
    assert (found.missed.value, round(found.missed.high, 2)) == (0, 0.96)


def test_without_reviews_there_is_no_figure():
    found = estimate([DecisionGroup(3, True, 1, None), DecisionGroup(3, False, 1, None)])
    assert (found.reviewed, found.precision.value, found.missed.value, found.missed.high) == (0, None, None, 1)


def test_one_miss_and_no_accept_is_no_certainty():
    assert near(estimate([DecisionGroup(1, False, 1, True)]).missed) == (1, 0.2065, 1)
