"""How far a share that was counted in a sample may be from the truth."""

import math
from dataclasses import dataclass
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)  # 95%, two-sided


@dataclass(frozen=True)
class Proportion:
    """A share from 0 to 1, and its interval. With nothing counted there is no value, and the interval is 0 to 1."""

    value: float | None
    low: float
    high: float


def wilson(hits: float, total: float) -> Proportion:
    """Returns Wilson's 95% score interval. The counts may be fractions, as in a weighted sample."""
    if not 0 <= hits <= total:
        raise ValueError(f"{hits} of {total} is no share")
    if not total:
        return Proportion(None, 0, 1)
    misses = total - hits
    centre = (hits + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(hits * misses / total + Z**2 / 4) / (total + Z**2)
    # The ends are exact, so that rounding never puts the value outside its own interval.
    return Proportion(hits / total, centre - reach if hits else 0, centre + reach if misses else 1)
