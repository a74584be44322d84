"""A bar chart, for `{% include "panel/_chart.html" with chart=chart %}`."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    label: str  # the bar's place on the axis, such as a day
    value: float
    text: str  # the value as people read it


@dataclass(frozen=True)
class Chart:
    """A titled series of bars. The last bar is the present period, and is highlighted."""

    title: str
    bars: Sequence[Bar]

    @property
    def highest(self) -> Bar | None:
        """The highest bar, or None if no bar is above zero."""
        return max((bar for bar in self.bars if bar.value > 0), key=lambda bar: bar.value, default=None)

    @property
    def heights(self) -> list[tuple[Bar, int]]:
        """Each bar with its height in percent of the highest. Any bar above zero is high enough to be seen."""
        top = self.highest.value if self.highest else 1
        return [(bar, max(round(100 * bar.value / top), 3) if bar.value > 0 else 0) for bar in self.bars]
