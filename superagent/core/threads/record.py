"""Storing Threads and Triggers."""

from collections.abc import Iterable

from superagent.core.ports import Event, ThreadFacts
from superagent.core.threads.models import Candidate, Source, Thread, Trigger

# NO KEY UPDATE: a plain FOR UPDATE would also block, and deadlock with, whoever inserts a row that refers to this one.
_locking = Thread.objects.select_for_update(no_key=True)


def lock_threads(ids: Iterable[int]) -> list[Thread]:
    return list(_locking.filter(id__in=list(ids)).order_by("id"))


def lock_or_create_thread(source: Source, facts: ThreadFacts) -> Thread:
    return _locking.get_or_create(source=source, key=facts.key, defaults=_fields(facts))[0]


def store_trigger(source: Source, thread: Thread, event: Event) -> Candidate | None:
    """Store the event on its locked Thread, or return None if it is there already."""
    if Trigger.objects.filter(source=source, key=event.key).exists():
        return None
    fields = _fields(event.thread)
    if changed := [name for name, value in fields.items() if getattr(thread, name) != value]:
        for name in changed:
            setattr(thread, name, fields[name])
        thread.save(update_fields=changed)
    trigger = Trigger.objects.create(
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
    )
    return Candidate.objects.create(trigger=trigger, thread=thread)


def _fields(facts: ThreadFacts) -> dict[str, object]:
    opening = facts.opening.model_dump(mode="json") if facts.opening else None
    return {"name": facts.name, "title": facts.title, "url": facts.url, "private": facts.private, "opening": opening}
