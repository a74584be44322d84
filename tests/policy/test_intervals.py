import pytest

from policy.intervals import Proportion, wilson


@pytest.mark.parametrize(
    ("hits", "total", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718)],
)
def test_interval_matches_known_values(hits, total, low, high):
    share = wilson(hits, total)
    assert (share.value, round(share.low, 4), round(share.high, 4)) == (hits / total, low, high)


def test_interval_holds_its_value_at_both_ends():
    assert {(wilson(0, total).low, wilson(total, total).high) for total in (0.5, *range(1, 200))} == {(0, 1)}


def test_nothing_counted_says_nothing():
    assert wilson(0, 0) == Proportion(None, 0, 1)


@pytest.mark.parametrize(("hits", "total"), [(3, 2), (-1, 2), (1, 0), (float("nan"), 1)])
def test_impossible_counts_are_refused(hits, total):
    with pytest.raises(ValueError, match="is no share"):
        wilson(hits, total)
