from dataclasses import dataclass

from superagent.core.tickets.models import Ticket


@dataclass(frozen=True)
class Verdict:
    label: str  # a word or two
    text: str
    tone: str = ""
    advice: str = ""  # what would change it
    setting: str = ""  # that advice's key in the configuration
    ticket: Ticket | None = None
    is_heard: bool = False  # the message went where its sender meant it to
    can_allow: bool = False  # its sender
    can_evaluate: bool = False
    can_release: bool = False
