"""The search page. It finds the Tickets and conversations that the text names, and its words among the latest rows."""

from functools import reduce
from operator import or_
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from panel.display.paging import page_of
from panel.views import tickets
from panel.views.read_only import read_only
from panel.why_ignored import messages, named_tickets
from panel.why_ignored.answers import Answer, Hit, answers
from superagent.config.text import storable
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket

LONGEST_QUERY = 500
MOST_WORDS = 8
MOST_SHOWN = 10


@read_only
def search(request: HttpRequest) -> HttpResponse:
    words = " ".join(storable(request.GET.get("q", "")[:LONGEST_QUERY]).split())
    if not words:
        return render(request, "panel/search.html", {"words": ""})
    found = answers(words)
    ids = named_tickets.named_by(words, [each.thread for each in found if each.thread])
    named = list(tickets.listed(Ticket.objects.filter(id__in=ids)).order_by("-id"))
    context = {"words": words, "answers": found, "named": named}
    if found and getattr(request, "htmx", False):  # only the answers refresh
        return render(request, "panel/search.html", context)
    context |= _by_words(request, words, ids, found)
    # A bare number that names no known Thread, but occurs in words or is a commit, was more likely meant as that.
    if words.isdecimal() and (named or context["has_matches"]) and all(each.is_silence for each in found):
        return render(request, "panel/search_words.html", context | {"may_be_an_issue": bool(found)})
    return render(request, "panel/search.html" if found else "panel/search_words.html", context)


def _by_words(request: HttpRequest, words: str, ticket_ids: list[int], found: list[Answer]) -> dict[str, Any]:
    """Returns the context of `_matches.html`, without the rows that the page shows above it."""
    thread_ids = [each.thread.id for each in found if each.thread]
    trigger_ids = [hit.trigger.id for each in found for hit in each.hits if hit.trigger]
    called = Ticket.objects.filter(_having(words, "title", "name", "branch")).exclude(id__in=ticket_ids)
    titled = Thread.objects.filter(_having(words, "title", "name")).exclude(id__in=thread_ids)
    written = Trigger.objects.filter(_having(words, "text", "actor_name")).exclude(id__in=trigger_ids)
    of_tickets = page_of(request, tickets.listed(called), size=MOST_SHOWN, cursor="tickets", scans=True)
    of_threads = page_of(request, titled, size=MOST_SHOWN, cursor="threads", scans=True)
    said = page_of(request, messages.explainable(written), size=MOST_SHOWN, cursor="messages", scans=True)
    diagnoses = messages.diagnoses(said.rows)
    return {
        "tickets": of_tickets,
        "threads": of_threads,
        "said": said,
        "hits": [Hit(diagnoses[each.id], trigger=each) for each in said.rows],
        "has_matches": bool(of_tickets.rows or of_threads.rows or said.rows),
    }


def _having(words: str, *fields: str) -> Q:
    """Returns a filter for the rows that have every word in one of the fields."""
    each = (word.removeprefix("@") or word for word in words.split()[:MOST_WORDS])
    return Q(*(reduce(or_, (Q(**{f"{field}__icontains": word}) for field in fields)) for word in each))
