"""The starter set: model-labelled cases, in a file for each language."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Literal, get_args

from superagent.config.fields import Table
from superagent.core.evals.model_verdict import Outcome
from superagent.core.ports.snapshot import Case, KnownTicket, Said, Snapshot

Task = Literal["route", "stop_check", "assess"]

LANGUAGES = {"en": "English", "zh": "Chinese"}
REPOSITORY = "acme/widgets"
THREAD = f"{REPOSITORY}#400"
UNLISTED = "mallory"
AGENT = "agent"


@dataclass(frozen=True)
class LabelledCase:
    id: str
    language: str
    task: Task
    topic: str
    case: Case
    expect: Outcome
    ticket: str  # the Ticket that a right answer names, if it has to name one


class _Ticket(Table):
    title: str
    scope: str
    thread: str


class _Entry(Table):
    id: str
    topic: str
    expect: Outcome
    ticket: str = ""
    tickets: tuple[str, ...] = ()
    similar: tuple[str, ...] = ()
    title: str
    earlier: tuple[tuple[str, str], ...] = ()
    message: tuple[str, str]  # its author and its text


def starter_set() -> list[LabelledCase]:
    return [each for language in LANGUAGES for each in _read(language)]


def _read(language: str) -> Iterator[LabelledCase]:
    document = tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))
    known = {name: _known(name, _Ticket(**table)) for name, table in document["tickets"].items()}
    for task in get_args(Task):
        for entry in (_Entry(**table) for table in document[task]):
            name, case = f"{language}/{task}/{entry.id}", _case(entry, task, known)
            yield LabelledCase(name, language, task, entry.topic, case, entry.expect, entry.ticket)


def _known(name: str, ticket: _Ticket) -> KnownTicket:
    return KnownTicket(id=int(name.rpartition("-")[2]), name=name, state="open", **dict(ticket))


def _case(entry: _Entry, task: Task, known: dict[str, KnownTicket]) -> Case:
    snapshot = Snapshot(
        # A stop check is made on its Ticket's own Thread.
        thread=known[entry.tickets[0]].thread if task == "stop_check" else THREAD,
        title=entry.title,
        repository=REPOSITORY,
        tickets=tuple(known[name] for name in entry.tickets),
        similar_tickets=tuple(known[name] for name in entry.similar),
        conversation=tuple(_said(*each) for each in entry.earlier),
        requests=(_said(*entry.message),),
    )
    return Case(snapshot=snapshot, tickets=entry.tickets, open_tickets=entry.tickets + entry.similar)


def _said(author: str, text: str) -> Said:
    return Said(author=author, listed=author not in {UNLISTED, AGENT}, by_agent=author == AGENT, text=text)
