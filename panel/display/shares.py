"""Shares and spans of time, as people read them."""

from django.utils.translation import gettext as _


def percent(share: float | None) -> str:
    """Rounding never makes a share look like none, or like all."""
    if share is None:
        return "–"
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def span(seconds: float) -> str:
    for size, words in ((86_400, _("%(n)s d")), (3600, _("%(n)s h")), (60, _("%(n)s min"))):
        if seconds >= size:
            return words % {"n": tenths(seconds / size)}
    return _("%(n)s s") % {"n": round(seconds)}


def tenths(number: float) -> str:
    return f"{number:,.1f}".removesuffix(".0")
