"""What the panel says about one message or webhook, and which buttons it offers."""

from dataclasses import dataclass

from superagent.core.tickets.models import Ticket


@dataclass(frozen=True)
class Diagnosis:
    label: str  # a word or two
    text: str
    tone: str = ""
    advice: str = ""  # what would change the outcome
    setting: str = ""  # that advice's key in the configuration
    ticket: Ticket | None = None
    is_heard: bool = False  # the message went where its sender meant it to
    can_allow: bool = False  # the sender can be added to a list
    can_evaluate: bool = False
    can_release: bool = False
