"""The parts of a form that hold one value."""

import math
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from panel.admin.forms.node import ABSENT, Node, Spot
from panel.display.setting_values import named
from panel.typed_numbers import Unreadable, read_number
from superagent.config.secrets import LOST, unseal


class SingleValue(Node):
    """An input that shows the stored value or the default. An unstored default stays unstored, and follows upgrades."""

    def __init__(self, spot: Spot) -> None:
        super().__init__(spot)
        self.required = spot.info.is_required()
        self.default = ABSENT if self.required else to_jsonable_python(spot.info.get_default(call_default_factory=True))
        initial = self.default if spot.stored is ABSENT else spot.stored
        self.given = self.read() if self.was_sent() else initial

    def was_sent(self) -> bool:
        """Whether the posted form had this input. If it did not, as for a new Source, the stored value is kept."""
        return self.spot.form.data is not None and self.name in self.spot.form.data

    def read(self) -> Any:
        return self.spot.posted().strip() or ABSENT

    @property
    def value(self) -> Any:
        return ABSENT if self.given == self.default and self.given != self.spot.stored else self.given

    @property
    def showing(self) -> dict[str, Any]:
        return {self.key: self.shown}

    @property
    def shown(self) -> str:
        return "" if self.given is ABSENT or self.given is None else str(self.given)


class Text(SingleValue):
    template = "admin/fields/text.html"

    def read(self) -> Any:
        text = self.spot.posted().strip()
        return ABSENT if not text and (self.required or self.default is None) else text

    @property
    def lines(self) -> int:
        """The height of the text area, or 0 for a one-line input."""
        if not self.spot.hint("multiline") and "\n" not in self.shown:
            return 0
        return min(max(sum(len(line) // 90 + 1 for line in self.shown.split("\n")) + 1, 3), 24)


class NamedText(Text):
    """The text that a name stands for, such as a variable's value. It may be empty."""

    def read(self) -> Any:
        return self.spot.posted().strip()


class Number(SingleValue):
    template = "admin/fields/number.html"

    def __init__(self, spot: Spot, *, whole: bool) -> None:
        self.whole, self.mistake = whole, ""
        super().__init__(spot)

    def read(self) -> Any:
        if not (text := self.spot.posted().strip()):
            return ABSENT
        try:
            return read_number(text, whole=self.whole)
        except Unreadable as why:
            self.mistake = str(why)
            return text

    @property
    def value(self) -> Any:
        """Every schema refuses NaN, so a mistake is reported together with those in other fields."""
        return math.nan if self.mistake else super().value

    def reworded(self, cause: str) -> str:
        return self.mistake or super().reworded(cause)

    @property
    def shown(self) -> str:
        if self.mistake:
            return str(self.given)
        is_long = isinstance(self.given, int) and self.given >= 10**6
        return f"{self.given:,}" if is_long else super().shown.removesuffix(".0")


class Checkboxes(SingleValue):
    def was_sent(self) -> bool:
        """A posted form always counts, since a browser leaves out a box that is not ticked."""
        return self.spot.form.data is not None


class Switch(Checkboxes):
    template = "admin/fields/switch.html"

    def read(self) -> bool:
        return bool(self.spot.posted())

    @property
    def shown(self) -> str:
        return "true" if self.given is True else "false"


class Choice(SingleValue):
    template = "admin/fields/choice.html"

    def __init__(self, spot: Spot, values: Sequence[str], *, optional: bool) -> None:
        super().__init__(spot)
        blank = [("", _("Not set"))] if optional or (self.required and len(values) != 1) else []
        self.choices = blank + [(value, named(value)) for value in values]
        if meanings := spot.hint("explained"):
            self.template = "admin/fields/explained.html"
            self.choices = [(value, _(meanings[value])) for value in values]


class Choices(Checkboxes):
    template = "admin/fields/choices.html"

    def __init__(self, spot: Spot, values: Sequence[str]) -> None:
        super().__init__(spot)
        self.choices = values

    def read(self) -> list[str]:
        ticked = self.spot.form.data.getlist(self.name) if self.spot.form.data else []
        stored = self.spot.stored
        return stored if isinstance(stored, list) and sorted(stored) == sorted(ticked) else ticked

    @property
    def ticked(self) -> list[str]:
        return [] if self.given is ABSENT else self.given

    @property
    def shown(self) -> str:
        return "\n".join(self.ticked)


class Lines(Text):
    """A list, one item a line. A schema that takes words splits them further.

    Where a list that is not set means something else than an empty one, the empty one is typed as `[]`.
    """

    def read(self) -> Any:
        text, stored = self.spot.posted(), self.spot.stored
        if self.default is None and text.strip() in {"", "[]"}:
            return [] if text.strip() else ABSENT
        # A file can give an item that is empty or has several lines. Saving another field must not alter it.
        if isinstance(stored, list) and text.strip() == "\n".join(map(str, stored)).strip():
            return stored
        return [line.strip() for line in text.split("\n") if line.strip()]

    @property
    def shown(self) -> str:
        if self.default is None and self.given == []:
            return "[]"
        return "" if self.given is ABSENT or self.given is None else "\n".join(map(str, self.given))

    @property
    def lines(self) -> int:
        return min(max(self.shown.count("\n") + 2, 2), 12)


class Secret(Node):
    """A write-only input. Neither the stored nor a typed secret is ever shown, so a refused save asks for it again."""

    template = "admin/fields/secret.html"

    def __init__(self, spot: Spot, *, removable: bool = True) -> None:
        super().__init__(spot)
        self.is_stored = spot.stored is not ABSENT and bool(unseal(spot.stored["sealed"]))
        self.removable = removable and (self.is_stored or spot.stored == {"sealed": LOST})
        self.removed = bool(spot.posted(":remove"))
        self.was_typed = bool(spot.posted().strip())
        self.multiline = spot.hint("multiline")

    @property
    def value(self) -> Any:
        return self.spot.posted().strip() or (ABSENT if self.removed else self.spot.stored)
