"""The agent's review of a pull request, and the interface through which it is posted."""

from datetime import datetime
from typing import Literal, Protocol

from superagent.core.ports.channel import Outgoing
from superagent.core.ports.events import Value


class ReviewComment(Value):
    path: str
    line: int  # the last of the lines that it is about
    start_line: int | None = None  # the first, if there are several
    side: Literal["LEFT", "RIGHT"] = "RIGHT"  # LEFT counts the lines as they were before the change
    body: str = ""
    suggestion: str | None = None  # the text to put in those lines' place; empty deletes them
    is_in_diff: bool = True  # otherwise it goes into the summary


class Review(Value):
    """All of a review but its summary, which is the text of the message that carries it."""

    commit: str  # whose lines the comments count
    comments: tuple[ReviewComment, ...] = ()


class ReviewSender(Protocol):
    """Posts a message as one review's summary. The review neither approves nor requests changes."""

    timeout_seconds: float

    def send(self, message: Outgoing) -> str:
        """Post the review and return its address. A comment that cannot stand at its lines goes into the summary."""

    def find(self, message: Outgoing, since: datetime) -> str | None:
        """Returns the review's address if the agent itself has posted it. After None, the review is sent again."""
