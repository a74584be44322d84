"""What a model is shown of Threads and Tickets. A Mandate stores one, so fields are only ever added, with defaults."""

from superagent.core.ports.events import Value


class Said(Value):
    """A message as a model sees it."""

    author: str
    listed: bool
    text: str
    about: str = ""  # what the message is attached to, like an inline comment's lines
    by_agent: bool = False
    trigger: int | None = None
    handed_back: str = ""  # why a Ticket's worker would not take the message
    cut: str = ""  # if only the start is shown, the id under which all of the message can be read


class Conversation(Value):
    thread: str
    title: str
    messages: tuple[Said, ...]
    earlier_messages: bool = False  # whether some between the opening and the latest are left out


class KnownTicket(Value):
    id: int
    name: str
    title: str
    scope: str
    thread: str
    state: str
    question: str = ""


class Snapshot(Value):
    """A bounded view of a Thread at one moment."""

    thread: str
    title: str
    repository: str
    related: tuple[Conversation, ...] = ()
    tickets: tuple[KnownTicket, ...] = ()
    similar_tickets: tuple[KnownTicket, ...] = ()
    conversation: tuple[Said, ...] = ()
    earlier_messages: bool = False  # whether the conversation leaves out some after the opening
    requests: tuple[Said, ...]

    @property
    def known_tickets(self) -> list[KnownTicket]:
        return [*self.tickets, *self.similar_tickets]

    @property
    def texts(self) -> list[str]:
        """What people wrote in the Thread itself: the requests, and then the conversation from its newest message."""
        return [said.text for said in (*self.requests, *reversed(self.conversation)) if not said.by_agent]

    @property
    def quotable(self) -> list[str]:
        """The texts that an assessment may quote: the title, and what people wrote in the Thread itself."""
        return [self.title, *(said.text for said in (*self.conversation, *self.requests) if not said.by_agent)]


class Case(Value):
    """All that a model is given to judge, but for images. A Case refers to no row, so it can be judged again later."""

    snapshot: Snapshot
    tickets: tuple[str, ...] = ()  # the names of the Tickets that could take the messages
    open_tickets: tuple[str, ...] = ()  # the names of the Tickets that `duplicate_of` may name
