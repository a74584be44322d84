"""What an Eval sees beyond its own Thread, which is only what that Thread's readers may learn of."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db.models import Q

from policy.schema import Policy
from superagent.core.evals import duplicates
from superagent.core.ports.events import Place
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.forge import Workplace
from superagent.core.ports.snapshot import Conversation, KnownTicket
from superagent.core.threads.audience import Audience
from superagent.core.threads.excerpts import Room
from superagent.core.threads.models import Source, Thread
from superagent.core.threads.withholding import VisibilityFilter
from superagent.core.tickets.models import Subscription, Ticket
from superagent.core.tickets.speech import awaited_replies

MOST_RELATED = 3
MOST_TRIED = 6
MOST_TICKETS = 10
MOST_SIMILAR = 5
ROOM = Room(messages=8, each=1_500, opening=4_000)

_END_OF_A_NAME = re.compile(r"-([0-9]{1,12})")


class RelatedThreads:
    """The Threads and Tickets around one Thread. It reads Channels outside any transaction, and skips what fails."""

    def __init__(self, thread: Thread, workplace: Workplace, policy: Policy, places: Sequence[Place]) -> None:
        self._thread, self._workplace, self._policy = thread, workplace, policy
        self._audience = Audience(thread, workplace)
        self._sources = Source.objects.filter(enabled=True).in_bulk({place.source for place in places})
        self._places = [place for place in dict.fromkeys(places) if place.source in self._sources]

    def conversations(self) -> list[Conversation]:
        found: list[Conversation] = []
        for place in self._places[:MOST_TRIED]:
            if len(found) < MOST_RELATED:
                with suppress(OutsideError):
                    found += self._read(self._sources[place.source], place.key)
        return found

    def tickets(self, text: str) -> list[Ticket]:
        """Returns the Thread's own Tickets, then the Tickets that the text names, then the related Threads' Tickets."""
        there = Q(pk__in=[])
        for place in self._places:
            there |= Q(thread__source=place.source, thread__key=place.key)
        numbers = list(dict.fromkeys(_END_OF_A_NAME.findall(text)))[:100]
        named = [ticket for ticket in self._newest(Q(id__in=numbers)) if ticket.name in text]
        here = self._newest(Q(id__in=self._thread.subscriptions.values("ticket")))
        related = self._newest(Q(id__in=Subscription.objects.filter(there, own=True).values("ticket")))
        visible = (each for each in dict.fromkeys([*here, *named, *related]) if self._shown_by(each))
        return list(visible)[: 2 * MOST_TICKETS]

    def similar_tickets(self, texts: Sequence[str], *, without: Collection[int]) -> list[Ticket]:
        """Returns the open Tickets in the same repository that resemble the texts, the closest first."""
        ranked = duplicates.similar_tickets(texts, self._workplace, self._audience.hidden_among)
        closest = [number for number in ranked if number not in without][:MOST_TICKETS]
        visible = (each for each in self._newest(Q(id__in=closest)) if self._shown_by(each))
        return sorted(visible, key=lambda ticket: closest.index(ticket.id))[:MOST_SIMILAR]

    def describe(self, ticket: Ticket) -> KnownTicket:
        """Describe a Ticket for the model. If its own Thread is hidden, so are its title and the name made of that."""
        thread = self._shown_by(ticket)
        assert thread, "only a visible Ticket is described"
        known = {"id": ticket.id, "thread": thread.name, "state": ticket.outcome or "open"}
        if thread.id != ticket.thread_id:
            return KnownTicket(**known, name=f"ticket-{ticket.id}", title=thread.title, scope="")
        is_asked_in_view = ticket.question and self._may_see(awaited_replies.latest_request(ticket).thread)
        question = ticket.question if is_asked_in_view else ""
        return KnownTicket(**known, name=ticket.name, title=ticket.title, scope=ticket.mandate.scope, question=question)

    def may_join(self, ticket: Ticket) -> bool:
        """Returns whether the Thread may be attached to the Ticket without carrying private words to other readers."""
        is_its_own = ticket.subscriptions.filter(thread=self._thread, own=True).exists()
        return is_its_own or self._audience.may_share_a_worker(ticket.thread)

    def _newest(self, which: Q) -> list[Ticket]:
        tickets = Ticket.objects.filter(which).select_related("thread__source", "mandate__end")
        return list(tickets.prefetch_related("pull_requests__thread__source").order_by("-id")[:MOST_TICKETS])

    def _shown_by(self, ticket: Ticket) -> Thread | None:
        threads = [ticket.thread, *(pull.thread for pull in ticket.pull_requests.all())]
        return next(filter(self._may_see, threads), None)

    def _may_see(self, thread: Thread) -> bool:
        return self._audience.may_see(thread.source, thread.facts)

    def _read(self, source: Source, key: str) -> list[Conversation]:
        channel = source.port.channel(source.name, key)
        if not self._audience.may_see(source, facts := channel.describe()):
            return []
        visibility = VisibilityFilter(source, facts, self._policy, accepted_at=self._thread.taken_at)
        return [visibility.excerpt(channel.read(ROOM.messages + 1), ROOM)]
