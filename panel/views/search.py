"""The search page. It explains what became of a link or a number, and looks for words among the latest rows."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from panel.display.paging import page_of
from panel.views import tickets
from panel.views.read_only import read_only
from panel.why_ignored import messages
from panel.why_ignored.answers import Hit, answers
from superagent.config.text import storable
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket

LONGEST_QUERY = 500
MOST_WORDS = 8
MOST_SHOWN = 10


@read_only
def search(request: HttpRequest) -> HttpResponse:
    words = " ".join(storable(request.GET.get("q", "")[:LONGEST_QUERY]).split())
    found = answers(words) if words else []
    if found or not words:
        return render(request, "panel/search.html", {"words": words, "answers": found})
    named = tickets.listed(Ticket.objects.filter(_having(words, "title", "name")))
    titled = Thread.objects.filter(_having(words, "title", "name"))
    written = messages.explainable(Trigger.objects.filter(_having(words, "text", "actor_name")))
    said = page_of(request, written, size=MOST_SHOWN, cursor="messages", scans=True)
    diagnoses = messages.diagnoses(said.rows)
    context = {
        "words": words,
        "tickets": page_of(request, named, size=MOST_SHOWN, cursor="tickets", scans=True),
        "threads": page_of(request, titled, size=MOST_SHOWN, cursor="threads", scans=True),
        "said": said,
        "hits": [Hit(diagnoses[each.id], trigger=each) for each in said.rows],
    }
    return render(request, "panel/search_words.html", context)


def _having(words: str, first: str, second: str) -> Q:
    """Returns a filter for the rows that have every word in one of the two fields."""
    each = (word.removeprefix("@") or word for word in words.split()[:MOST_WORDS])
    return Q(*(Q(**{f"{first}__icontains": word}) | Q(**{f"{second}__icontains": word}) for word in each))
