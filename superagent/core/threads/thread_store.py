"""Storing Threads and Triggers."""

from collections.abc import Iterable

from django.utils import timezone

from policy.gate import Addressing
from superagent import plain_sql
from superagent.core.ports.events import Event, ThreadFacts
from superagent.core.threads.models import Source, Thread, Trigger


def lock_threads(ids: Iterable[int]) -> dict[int, Thread]:
    # NO KEY UPDATE: a plain FOR UPDATE would also block, and deadlock with, whoever inserts a row that refers to one.
    locking = Thread.objects.select_for_update(no_key=True).filter(id__in=list(ids)).order_by("id")
    return {thread.id: thread for thread in locking}


def store_thread(source: Source, facts: ThreadFacts) -> Thread:
    return find_or_start_thread(source, facts)[0]


def find_or_start_thread(source: Source, facts: ThreadFacts) -> tuple[Thread, bool]:
    """Returns the Thread and whether it is new."""
    return Thread.objects.get_or_create(source=source, key=facts.key, defaults=_fields(facts))


def start_thread(source: Source, facts: ThreadFacts) -> int:
    """Returns the id of a Thread that was not stored a moment ago."""
    thread = Thread(source_id=source.name, key=facts.key, **_fields(facts))
    return thread.id if plain_sql.insert(thread) else store_thread(source, facts).id


def mark_taken(thread: Thread) -> None:
    """Record that a locked Thread has become a Ticket's own. What strangers change there later can be withheld."""
    if not thread.taken_at:
        thread.taken_at, thread.taken_title, thread.taken_opening = timezone.now(), thread.title, thread.opening
        thread.save(update_fields=["taken_at", "taken_title", "taken_opening"])


def is_stored(source: Source, event: Event) -> bool:
    """Returns whether the event or a twin is stored. An unaddressed twin does not stand for an addressed event."""
    keys = [event.key, *event.twins]
    places = ", ".join(["%s"] * len(keys))
    query = f"SELECT key, addressing FROM threads_trigger WHERE source_id = %s AND key IN ({places})"
    stored = plain_sql.rows(query, source.name, *keys)
    return any(key == event.key or not event.is_addressed or how != Addressing.NONE for key, how in stored)


def refresh_thread(thread: Thread, facts: ThreadFacts) -> None:
    """Bring a locked Thread up to what its latest Trigger shows."""
    fields = _fields(facts)
    if changed := [name for name, value in fields.items() if getattr(thread, name) != value]:
        for name in changed:
            setattr(thread, name, fields[name])
        thread.save(update_fields=changed)


def store_trigger(source: Source, thread_id: int, event: Event) -> Trigger | None:
    """Store the event on its Thread, or return None if it is there already. Only a lock on that keeps twins apart."""
    if is_stored(source, event):
        return None
    trigger = Trigger(
        source=source,
        key=event.key,
        thread_id=thread_id,
        scope=event.scope,
        actor_id=event.message.actor.id,
        actor_name=event.message.actor.name,
        actor_is_bot=event.message.actor.is_bot,
        actor_is_operator=event.message.actor.is_operator,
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
    return trigger if plain_sql.insert(trigger) else None


def _fields(facts: ThreadFacts) -> dict[str, object]:
    opening = facts.opening.model_dump(mode="json") if facts.opening else None
    return {"name": facts.name, "title": facts.title, "url": facts.url, "private": facts.private, "opening": opening}
