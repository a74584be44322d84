"""What a model may see of a conversation. Every route from a Channel to a model goes through here."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache, cached_property, partial

from policy.schema import Policy
from superagent.core.ports.events import Message, ThreadFacts
from superagent.core.ports.snapshot import Conversation, Said
from superagent.core.threads import excerpts
from superagent.core.threads.models import Candidate, Source, Thread

WITHHELD_TITLE = "(withheld)"


class VisibilityFilter:
    """Holds back what unlisted senders wrote or edited after the accept, where the Policy withholds it.

    The accept is the Thread's own first accept, or the reading Ticket's (`accepted_at`) if that is earlier.
    """

    def __init__(self, source: Source, facts: ThreadFacts, policy: Policy, accepted_at: datetime | None = None) -> None:
        self._facts = facts
        self._thread = Thread.objects.filter(source=source, key=facts.key).first()
        self._since = None
        if policy.of(source.name).withholds(private=facts.private):
            taken_at = self._thread.taken_at if self._thread else None
            self._since = min(filter(None, [taken_at, accepted_at]), default=None)
        self._standing = cache(partial(source.standing_of, policy=policy))

    def whole(self, messages: Iterable[Message], *, only: str = "") -> Conversation:
        """Returns all that a model may see of the opening and these later messages, or `only` the one with that id."""
        title, opening = self._head()
        visible = filter(None, [opening, *map(self._passed, messages)])
        said = tuple(self._said(each) for each in visible if not only or excerpts.message_id(each) == only)
        return Conversation(thread=self._facts.name, title=title, messages=said[:1] if only else said)

    def excerpt(
        self, messages: Sequence[Message], room: excerpts.Room, *, without: Iterable[Message] = ()
    ) -> Conversation:
        """Returns as much as fits of what a model may see. One message more than fits shows that some are left out."""
        title, opening = self._head()
        left_out = {(message.url, message.text) for message in without}
        said, spare = [], room.spare
        for message in filter(None, map(self._passed, messages[::-1][: room.messages])):
            if (message.url, message.text) not in left_out:
                said.append(self._said(message, room.each + spare))
                spare = max(spare - max(len(message.text) - room.each, len(message.about) - room.each, 0), 0)
        if opening and (opening.url, opening.text) not in left_out:
            said.append(self._said(opening, room.opening))
        has_more = len(messages) > room.messages
        return Conversation(thread=self._facts.name, title=title, messages=tuple(said[::-1]), earlier_messages=has_more)

    def _said(self, message: Message, longest: int | None = None) -> Said:
        return excerpts.said(message, listed=self._standing(message.actor).is_listed, longest=longest)

    def _head(self) -> tuple[str, Message | None]:
        """Returns the title and the opening that a model may see. Whoever opened a Thread can change its title too."""
        opening, thread = self._facts.opening, self._thread
        edits = self._edits(opening, released=False) if opening else []
        retitled = any(text.startswith(f"{self._facts.title}\n") for text in edits)
        if not opening or (self._passed(opening) is opening and not retitled):
            return self._facts.title, opening
        if thread and thread.taken_opening:
            return thread.taken_title, Message.model_validate(thread.taken_opening)
        return WITHHELD_TITLE, self._passed(opening)

    def _passed(self, message: Message) -> Message | None:
        """Returns what a model may see of the message: all of it, an earlier version, or None."""
        if any(text.endswith(message.text) for text in self._edits(message, released=True)):
            return message
        if any(text.endswith(message.text) for text in self._edits(message, released=False)):
            if not (first := self._stored(message)) or first.is_in_doubt:
                return None
            message = first.trigger.message
        if self._since and (message.url, message.text) in self._in_doubt:
            return None
        if message.actor.is_agent or self._standing(message.actor).is_listed:
            return message
        stored = self._stored(message)
        if stored and stored.state == Candidate.State.WITHHELD:
            return None
        # A Source's clock may count whole seconds, so the second of the accept counts as after it.
        if not self._since or (message.edited_at or message.at) < self._since.replace(microsecond=0):
            return message
        if stored and (stored.is_explicit or stored.cleared or stored.trigger.received_at < self._since):
            return message.model_copy(update={"text": stored.trigger.text})
        return None

    def _stored(self, message: Message) -> Candidate | None:
        if not self._thread:
            return None
        same = self._thread.candidates.filter(trigger__url=message.url, trigger__actor_id=message.actor.id)
        return same.filter(trigger__is_edit=False).select_related("trigger").order_by("pk").first()

    def _edits(self, message: Message, *, released: bool) -> list[str]:
        """Returns the texts that unlisted people's edits gave this message, whoever first wrote it."""
        return [text for url, text, cleared in self._all_edits if url == message.url and cleared == released]

    @cached_property
    def _all_edits(self) -> list[tuple[str, str, bool]]:
        if not (self._thread and self._since):
            return []
        edits = self._thread.candidates.filter(trigger__is_edit=True)
        return list(edits.values_list("trigger__url", "trigger__text", "cleared"))

    @cached_property
    def _in_doubt(self) -> set[tuple[str, str]]:
        if not self._thread:
            return set()
        doubted = self._thread.candidates.filter(trigger__unconfirmed=True, cleared=False)
        return set(doubted.values_list("trigger__url", "trigger__text"))
