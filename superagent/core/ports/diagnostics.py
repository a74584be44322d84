"""What a kind of Source tells people who set it up, or who ask why a message was ignored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Any

from superagent.config.causes import Code
from superagent.core.ports.source_kind import source_kind


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"  # the thing works, but a careful team would change it
    FAILED = "FAILED"


@dataclass(frozen=True)
class ProbeFinding:
    grade: Grade
    detail: str  # what was found, with the remedy unless all is well


class ProbeTopic(Enum):
    """What a probe of one Source tries."""

    ACCESS = auto()  # the Source's credentials work, and can do all that the agent needs
    ALLOWED_LIST = auto()  # the listed names are people who can be heard; OK only if at least one is
    PROTECTION = auto()  # the repository's default branch is protected
    CHECKS = auto()  # the results of the repository's CI can be read


@dataclass(frozen=True)
class NamedThread:
    """A Thread that a search names. It need not be stored."""

    key: str
    name: str
    source: str  # empty if the Thread is in no configured Source
    anchor: str = ""  # the end of a message's address, if the search names one message


class Diagnostics:
    """The base of a kind's optional `diagnostics` attribute. A kind overrides whatever it can tell."""

    title: object = ""  # the service's name
    receiving_key = ""  # the key in a Source's table that makes the Source receive every message
    guided_setup: tuple[object, str] | None = None  # the label and the route of a page that makes an account
    repository_picker = ""  # the route of a page that offers an account's repositories; it takes the account's name
    advice: Mapping[Code, tuple[object, str]] = {}  # by a Delivery's reason: the advice, and the key to change
    never_requests: tuple[Code, ...] = ()  # reasons of Deliveries that could not have been a request

    def probe(self, topic: ProbeTopic, source: str) -> Iterator[ProbeFinding]:
        """Try one topic against the real service. A failure of the service is yielded as a finding, and not raised."""
        return iter(())

    def probe_webhooks(self) -> Iterator[ProbeFinding]:
        """Probe whether the public address leads to this installation."""
        return iter(())

    def threads_named(self, words: str, states: Mapping[str, dict[str, Any]]) -> list[NamedThread]:
        """Returns the Threads that a link or a number names, with no network call.

        `states` has each Source's state, with the enabled Sources first.
        """
        return []

    def connection_table(self, source: str, table: Mapping[str, Any]) -> str:
        """Returns the name of the configuration table that holds the Source's credentials and its `poll_seconds`."""
        return f"sources.{source}"

    def affects_hearing(self, source: str, table: Mapping[str, Any], key: str) -> bool:
        """Whether a change of this key of the configuration may keep the Source from hearing mentions."""
        return False

    def how_to_mention(self, source: str, state: Mapping[str, Any]) -> str:
        """Returns a sentence that says whom to mention where, with no network call."""
        return ""

    def receiving_setting(self, source: str) -> str:
        return f"sources.{source}.{self.receiving_key}".rstrip(".")


def diagnostics_of(kind: str) -> Diagnostics:
    return getattr(source_kind(kind), "diagnostics", None) or Diagnostics()


def title_of(kind: str) -> str:
    return str(diagnostics_of(kind).title) or kind.title()
