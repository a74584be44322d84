"""A bar chart, for `{% include "panel/_chart.html" with chart=chart %}`."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    label: str  # where it stands, such as a day
    value: float
    text: str  # its value, as people read it


@dataclass(frozen=True)
class Chart:
    """The last bar is the present one, and stands out."""

    title: str
    bars: Sequence[Bar]

    @property
    def highest(self) -> Bar | None:
        """None if there is nothing to draw."""
        return max((bar for bar in self.bars if bar.value > 0), key=lambda bar: bar.value, default=None)

    @property
    def heights(self) -> list[tuple[Bar, int]]:
        """In percent of the highest. Anything above zero can be seen."""
        top = self.highest.value if self.highest else 1
        return [(bar, max(round(100 * bar.value / top), 3) if bar.value > 0 else 0) for bar in self.bars]
