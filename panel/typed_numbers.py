"""Numbers as people type them: 128,000, 128 000, 128_000, 128k, $5, or in full-width digits."""

import re
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext as _

LONGEST = 40
_PLAIN = str.maketrans("０１２３４５６７８９，．。＄－＋＿ｋＫ’−", "0123456789,..$-+_kk'-")
_NUMBER = re.compile(
    r"(?:(?:us)?\$ ?)?(?P<digits>[+-]?[\d.][\d,.'_ ]*?(?:e[+-]?\d\d?)?) ?(?P<thousands>k)? ?(?:\$|usd|美元)?", re.ASCII
)
_GROUPED = re.compile(r"[+-]?(?:[1-9]\d{0,2}([,'_ ])\d{3}(?:\1\d{3})*|\d+|(?=\.\d))(?:\.\d*)?(?:e[+-]?\d+)?")
# With a dollar sign, or before 000, nobody means a decimal comma.
_DECIMAL_COMMA_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2},(?!000)\d{3}")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+")


class Unreadable(ValueError):
    """The text is no number, or could be either of two. The message is a sentence for whoever typed it."""


def read_number(text: str, *, whole: bool) -> int | float:
    """Returns the number, and never guesses: 7,500 read as thousands could make a cap a thousand times too high."""
    found = len(text := " ".join(text.translate(_PLAIN).lower().split())) <= LONGEST and _NUMBER.fullmatch(text)
    digits = found["digits"] if found else ""
    if whole and found and not found["thousands"] and _GROUPED_BY_POINTS.fullmatch(digits):
        raise Unreadable(_("The point could mean thousands or decimals. Write a whole number without it, like 128000."))
    if not whole and _DECIMAL_COMMA_OR_THOUSANDS.fullmatch(text):
        readings = {"decimal": text.replace(",", ".").rstrip("0"), "whole": text.replace(",", "")}
        raise Unreadable(_("The comma could mean decimals or thousands. Write %(decimal)s or %(whole)s.") % readings)
    if not (found and _GROUPED.fullmatch(digits)):
        if "," in digits:
            raise Unreadable(_("A comma may only separate thousands, as in 128,000. Write decimals with a point."))
        raise Unreadable(
            _("Write a whole number in digits, like 30.") if whole else _("Write a number, like 5 or 0.25.")
        )
    number = Decimal(re.sub(r"[,'_ ]", "", digits)) * (1000 if found["thousands"] else 1)
    if number == number.to_integral_value():
        return int(number)
    if whole:
        raise Unreadable(_("Write a whole number, without decimals."))
    return float(number)


class NumberField(forms.Field):
    """A field for such a number. It is a text input, since a browser's number input drops or refuses what is typed."""

    def __init__(self, *, whole: bool = False, min_value: float, max_value: float, **options: Any) -> None:
        limits = [MinValueValidator(min_value), MaxValueValidator(max_value)]
        widget = forms.TextInput({"inputmode": "numeric" if whole else "decimal"})
        super().__init__(validators=limits, widget=widget, **options)
        self.whole = whole

    def to_python(self, value: Any) -> int | float | None:
        if value is None or not str(value).strip():
            return None
        try:
            return read_number(str(value), whole=self.whole)
        except Unreadable as why:
            raise forms.ValidationError(str(why), code="invalid") from None
