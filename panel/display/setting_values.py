"""The values of settings. A translation keeps the value beside its meaning, as the file and the docs use it."""

from django.utils.translation import gettext_lazy, pgettext_lazy

_NAMES = {
    "off": pgettext_lazy("value", "off"),
    "observe": pgettext_lazy("value", "observe"),
    "auto": pgettext_lazy("value", "auto"),
    "backtest": pgettext_lazy("value", "backtest"),
    "explicit": pgettext_lazy("value", "explicit"),
    "inferred": pgettext_lazy("value", "inferred"),
    "ignore": pgettext_lazy("value", "ignore"),
    "deliver": pgettext_lazy("value", "deliver"),
    "withhold": pgettext_lazy("value", "withhold"),
    "mentions": pgettext_lazy("value", "mentions"),
    "all": pgettext_lazy("value", "all"),
    "builtin": pgettext_lazy("value", "builtin"),
    "none": pgettext_lazy("value", "none"),
    "websocket": pgettext_lazy("value", "websocket"),
    "issues": gettext_lazy("Issues"),
    "pulls": gettext_lazy("Pull requests"),
    "comments": gettext_lazy("Comments"),
    "ci": "CI",
    "other_chats": gettext_lazy("Other chats"),
    "direct": gettext_lazy("Direct chats"),
    "viewer": pgettext_lazy("value", "viewer"),
    "operator": pgettext_lazy("value", "operator"),
    "admin": pgettext_lazy("value", "admin"),
    "github": "GitHub",
    "feishu": gettext_lazy("Feishu"),
}


def named(value: str) -> str:
    return str(_NAMES.get(value, value))
