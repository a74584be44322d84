"""Storing Threads and Triggers."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils import timezone

from policy.gate import Addressing
from superagent.config.prepared import Query, insert, prepared
from superagent.core.ports.events import Event, ThreadFacts
from superagent.core.threads.models import Candidate, Source, Thread, Trigger


def lock_threads(ids: Iterable[int]) -> dict[int, Thread]:
    # NO KEY UPDATE: a plain FOR UPDATE would also block, and deadlock with, whoever inserts a row that refers to one.
    locking = Thread.objects.select_for_update(no_key=True).filter(id__in=list(ids)).order_by("id")
    return {thread.id: thread for thread in locking}


def store_thread(source: Source, facts: ThreadFacts) -> Thread:
    return Thread.objects.get_or_create(source=source, key=facts.key, defaults=_fields(facts))[0]


def start_thread(source: Source, facts: ThreadFacts) -> Thread | None:
    """None if it is stored already. A new one is as good as locked: nobody sees it before the caller commits."""
    thread = Thread(source=source, key=facts.key, **_fields(facts))
    return thread if insert(thread, on_conflict="(source_id, key) DO NOTHING") else None


@prepared
def thread_id(source: str, key: str) -> QuerySet[Thread, int]:
    return Thread.objects.filter(source=source, key=key).values_list("id", flat=True)


def mark_taken(thread: Thread) -> None:
    """A locked Thread becomes a Ticket's own. What strangers change there from now on can be withheld."""
    if not thread.taken_at:
        thread.taken_at, thread.taken_title, thread.taken_opening = timezone.now(), thread.title, thread.opening
        thread.save(update_fields=["taken_at", "taken_title", "taken_opening"])


def is_stored(source: Source, event: Event) -> bool:
    return bool(_stored_as(source, event).all())


def _stored_as(source: Source, event: Event) -> Query[int]:
    """A twin that did not address the agent does not stand for an event that does."""
    return (_itself_or_addressed_twins if event.is_addressed else _triggers)(source.name, event.key, *event.twins)


@prepared
def _triggers(source: str, *keys: str) -> QuerySet[Trigger, int]:
    return Trigger.objects.filter(source=source, key__in=keys).values_list("id", flat=True)


@prepared
def _itself_or_addressed_twins(source: str, key: str, *twins: str) -> QuerySet[Trigger, int]:
    either = Trigger.objects.filter(source=source, key__in=[key, *twins])
    return either.filter(Q(key=key) | ~Q(addressing=Addressing.NONE)).values_list("id", flat=True)


def refresh_thread(thread: Thread, facts: ThreadFacts) -> None:
    """Bring a locked Thread up to what its latest Trigger shows."""
    fields = _fields(facts)
    if changed := [name for name, value in fields.items() if getattr(thread, name) != value]:
        for name in changed:
            setattr(thread, name, fields[name])
        thread.save(update_fields=changed)


def store_trigger(source: Source, thread: Thread, event: Event) -> Candidate | None:
    """Store the event on its locked Thread, or return None if it is there already."""
    trigger = Trigger(
        source=source,
        key=event.key,
        thread=thread,
        scope=event.scope,
        actor_id=event.message.actor.id,
        actor_name=event.message.actor.name,
        actor_is_bot=event.message.actor.is_bot,
        addressing=event.addressing,
        text=event.message.text,
        url=event.message.url,
        handle=event.handle,
        happened_at=event.message.at,
        sequence=event.sequence,
        is_edit=event.is_edit,
        about=event.message.about,
        group=event.group,
        strand=event.strand,
        unconfirmed=event.unconfirmed,
    )
    if not insert(trigger, unless=_stored_as(source, event)):
        return None
    candidate = Candidate(trigger=trigger, thread=thread)
    insert(candidate)
    return candidate


def _fields(facts: ThreadFacts) -> dict[str, object]:
    opening = facts.opening.model_dump(mode="json") if facts.opening else None
    return {"name": facts.name, "title": facts.title, "url": facts.url, "private": facts.private, "opening": opening}
