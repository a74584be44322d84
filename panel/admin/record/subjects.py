"""Who an entry's actor is and what its subject is, as a person would name them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from panel.admin.setting_names import name_of
from panel.admin.setting_urls import url_of
from panel.roles import Role
from superagent.core.ports.diagnostics import title_of
from superagent.core.tickets.models import Ticket

ABOUT_SETTINGS = {"configure", "forget-secrets", "keep-override", "use-new-default"}
ABOUT_PEOPLE = {"add-person", "set-role", "switch-off-person", "switch-on-person"}
PROBES = {
    "model": gettext_lazy("Model"),
    "allowed": gettext_lazy("Allowed list"),
    "tests": gettext_lazy("The project's tests"),
}
TICKET = r"tickets/(\d{1,18})/"
# By the start of a path in the panel or the API: the thing that it is about, and the route of that thing's page.
THINGS = {
    TICKET: (gettext_lazy("Ticket %(name)s"), "ticket"),
    r"decisions/trials/(\d+)/": (gettext_lazy("Trial %(name)s"), "trial"),
    r"tickets/rehearsals/(\d+)/": (gettext_lazy("Rehearsal %(name)s"), "rehearsal"),
    r"decisions/(?:review/)?(\d+)/": (gettext_lazy("Decision %(name)s"), "review-case"),
    r"triggers/(\d+)/": (gettext_lazy("Message %(name)s"), ""),
    r"messages/(\d+)/": (gettext_lazy("The agent's message %(name)s"), ""),
    r"lessons/(\d+)/": (gettext_lazy("Lesson %(name)s"), ""),
    r"deliveries/(\d+)/": (gettext_lazy("Delivery %(name)s"), ""),
    r"(?:admin/)?sources/(?!new/|new-account/|accounts/)([\w-]+)/": (gettext_lazy("Source %(name)s"), "source"),
    r"connect/github/([\w-]+)/sources/": (gettext_lazy("GitHub account %(name)s"), ""),
    r"admin/sign-in/providers/([\w-]+)/": (gettext_lazy("Sign-in provider %(name)s"), ""),
}


@dataclass(frozen=True)
class Named:
    words: str
    url: str = ""


def name_of_actor(actor: str) -> str:
    if token := re.fullmatch(r"(?:viewer-)?token:(.*)", actor, re.DOTALL):
        return _("API token “%(name)s”") % {"name": token[1]}
    return actor


def ticket_titles(subjects: Iterable[str]) -> dict[str, str]:
    """Returns the titles of the Tickets that these subjects are about, by number."""
    numbers = {found[1] for subject in subjects if (found := _match(TICKET, subject))}
    return {str(number): title for number, title in Ticket.objects.filter(id__in=numbers).values_list("id", "title")}


def things_in(action: str, subject: str, titles: Mapping[str, str]) -> list[Named]:
    if subject.startswith("/"):
        return _at_path(subject, titles)
    if action in ABOUT_SETTINGS:
        return [Named(name_of(key), url_of(key)) for key in subject.split(", ") if key]
    return [Named(words)] if subject and (words := _words(action, subject)) else []


def _words(action: str, subject: str) -> str:
    if action in ABOUT_PEOPLE:
        name, _colon, role = subject.rpartition(": ")
        label = Role[role.upper()].label if role.upper() in Role.names else _("As the provider's settings say")
        return f"{name} · {label}"
    match action:
        case "probe":
            return title_of(subject) if subject in settings.SOURCE_KINDS else str(PROBES.get(subject, ""))
        case "sign-in":
            return _("Known to the provider as %(id)s") % {"id": subject}
        case "restore":
            return _("The backup of %(time)s UTC") % {"time": subject[:16].replace("T", " ")}
    return name_of_actor(subject)


def _at_path(path: str, titles: Mapping[str, str]) -> list[Named]:
    for pattern, (words, route) in THINGS.items():
        if found := _match(pattern, path):
            title = f" · {titles[found[1]]}" if pattern == TICKET and titles.get(found[1]) else ""
            return [Named(words % {"name": found[1]} + title, route and reverse(route, args=[found[1]]))]
    page = _match("admin/(policy|prompts|models|execution|registries)/", path)
    return [Named(name_of(page[1]), url_of(page[1]))] if page else []


def _match(pattern: str, path: str) -> re.Match[str] | None:
    return re.match(f"/(?:api/v1/)?{pattern}", path)
