"""Links between Threads. Only text that a model may see makes one, so nobody can use them to get around the gate."""

from collections.abc import Iterable
from contextlib import suppress

from django.conf import settings
from django.db import OperationalError, transaction

from superagent.core.ports.events import Place
from superagent.core.ports.source_kind import source_kind
from superagent.core.threads.models import Correlation, Thread

MOST_NEW_AT_ONCE = 20


def referred_to(thread: Thread, texts: Iterable[str]) -> list[Place]:
    """Returns the other Threads that these texts refer to, each once, in order."""
    kinds, workplace = [source_kind(name) for name in settings.SOURCE_KINDS], thread.workplace()
    places = (place for text in texts for kind in kinds for place in kind.references(text, workplace))
    return [place for place in dict.fromkeys(places) if place != thread.place][:MOST_NEW_AT_ONCE]


def link(thread: Thread, places: Iterable[Place]) -> None:
    rows = [Correlation(thread=thread, source_id=place.source, key=place.key) for place in places]
    Correlation.objects.bulk_create(rows, ignore_conflicts=True)


def link_after_commit(thread: Thread, text: str) -> None:
    """Link what the text refers to once no lock is held. A link only adds context, so its failure fails nothing."""

    def parse_and_link() -> None:
        with suppress(OperationalError):
            link(thread, referred_to(thread, [text]))

    transaction.on_commit(parse_and_link)


def linked(thread: Thread, limit: int) -> list[Place]:
    """Returns the latest Threads that this Thread refers to, and the latest that refer to it, up to `limit` of each."""
    outward = thread.correlations.order_by("-id").values_list("source", "key")[:limit]
    referring = Correlation.objects.filter(source=thread.source_id, key=thread.key).order_by("-id")
    inward = referring.values_list("thread__source", "thread__key")[:limit]
    return [Place(*row) for row in (*outward, *inward)]
