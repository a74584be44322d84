"""Which other Threads the readers of one Thread may learn of.

Whoever reads a Thread is taken to be able to read its repository. A private Thread elsewhere is shared only within the
same private repository, and a direct chat is shared with nobody.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from policy.gate import Addressing
from superagent.core.ports.events import ThreadFacts
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import Workplace
from superagent.core.threads.models import Source, Thread, Trigger

DirectChat = frozenset[tuple[str, str]]  # its Source and the id of each sender


class Audience:
    """The readers of one Thread. It may ask the Forge, so it is used outside any transaction."""

    def __init__(self, thread: Thread, workplace: Workplace) -> None:
        self._thread, self._workplace = thread, workplace

    def may_see(self, source: Source, facts: ThreadFacts) -> bool:
        if not facts.private or source.name == self._workplace.source:
            return True
        stored = Thread.objects.filter(source=source, key=facts.key).values_list("id", flat=True).first()
        if stored == self._thread.id:
            return True
        if source.port.workplace(source.name, facts.key) != self._workplace:
            return False  # another repository's private Thread may have other readers
        return stored is not None and not self.hidden_among([stored])

    def hidden_among(self, private: Collection[int]) -> set[int]:
        """Returns the ids of those that may not be seen, among private Threads that only work in this Workplace."""
        others = set(private) - {self._thread.id}
        if not (others and self.workplace_is_private):
            return others
        chats = _direct_chats([*others, self._thread.id])
        return {each for each in others if each in chats and chats[each] != chats.get(self._thread.id)}

    def may_share_a_worker(self, other: Thread) -> bool:
        """Returns whether one worker may serve both Threads. It can repeat in either what it has read in the other."""
        chats = _direct_chats([other.id, self._thread.id])
        if chats:
            return chats.get(other.id) == chats.get(self._thread.id)
        return self._thread.private or self.may_see(other.source, other.facts)

    @cached_property
    def workplace_is_private(self) -> bool:
        try:
            return Source.objects.get(name=self._workplace.source).port.forge(self._workplace).is_private()
        except OutsideError:
            return False


def _direct_chats(threads: Collection[int]) -> dict[int, DirectChat]:
    """Returns the direct chat of each Thread that is in one.

    The whole team reads an operator's Thread. But one that was opened for replies to a Ticket has that Ticket's title
    and its worker's answers, so it is in the direct chat where the Ticket began.
    """
    shared = [source.name for source in Source.objects.all() if source.port.lists_everyone]
    direct = Trigger.objects.filter(thread__in=threads, addressing=Addressing.DIRECT).exclude(source__in=shared)
    senders: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    for thread, source, sender in direct.values_list("thread", "source", "actor_id").distinct():
        senders[thread].add((source, sender))
    owned = Thread.objects.filter(id__in=threads, source__in=shared, subscriptions__own=True)
    rows = owned.values_list("id", "subscriptions__ticket__thread")
    if replies := [(thread, origin) for thread, origin in rows if origin < thread]:
        chats = _direct_chats([origin for _, origin in replies])
        for thread, origin in replies:
            senders[thread].update(chats.get(origin, ()))
    return {thread: frozenset(each) for thread, each in senders.items() if each}
