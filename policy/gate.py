"""The gate, which decides who may start work. It gets only facts from the Source, and never a message's text."""

from dataclasses import dataclass
from enum import StrEnum

from policy.schema import AdmissionRow, Mode


class Addressing(StrEnum):
    MENTION = "mention"
    DIRECT = "direct"
    NONE = "none"


class Standing(StrEnum):
    """What the sender is to this Source's Policy."""

    LISTED = "listed"
    UNLISTED = "unlisted"
    LISTED_BOT = "listed_bot"
    UNLISTED_BOT = "unlisted_bot"

    @property
    def is_bot(self) -> bool:
        return self in {Standing.LISTED_BOT, Standing.UNLISTED_BOT}

    @property
    def is_listed(self) -> bool:
        return self in {Standing.LISTED, Standing.LISTED_BOT}


class Admission(StrEnum):
    EXPLICIT = "explicit"
    INFERRED = "inferred"
    REFUSED = "refused"


class Basis(StrEnum):
    """The rule of the gate that decided."""

    LISTED_ADDRESSED = "listed_addressed"
    LISTED_UNADDRESSED = "listed_unaddressed"
    UNLISTED_ADDRESSED = "unlisted_addressed"
    UNLISTED_UNADDRESSED = "unlisted_unaddressed"
    FOLLOW_UP = "follow_up"
    BOT_LIST = "bot_list"
    UNLISTED_BOT = "unlisted_bot"
    NOT_RECEIVED = "not_received"
    MODE_OFF = "mode_off"


@dataclass(frozen=True)
class GateFacts:
    standing: Standing
    addressing: Addressing
    thread_has_ticket: bool
    receives_all: bool
    mode: Mode
    row: AdmissionRow


@dataclass(frozen=True)
class Rating:
    admission: Admission
    basis: Basis


def gate(facts: GateFacts) -> Rating:
    if facts.standing.is_bot:
        return _gate_bot(facts)
    listed = facts.standing is Standing.LISTED
    if listed and facts.addressing is not Addressing.NONE:
        return Rating(Admission.EXPLICIT, Basis.LISTED_ADDRESSED)
    cell, choice = _table_cell(facts)
    if choice == "explicit":
        return Rating(Admission.EXPLICIT, cell)
    if facts.thread_has_ticket and listed:
        return Rating(Admission.EXPLICIT, Basis.FOLLOW_UP)
    if facts.thread_has_ticket and facts.addressing is not Addressing.DIRECT:
        return _inferred(facts, Basis.FOLLOW_UP)
    if choice == "inferred":
        return _inferred(facts, cell)
    return Rating(Admission.REFUSED, cell)


def _gate_bot(facts: GateFacts) -> Rating:
    if facts.standing is Standing.UNLISTED_BOT:
        return Rating(Admission.REFUSED, Basis.UNLISTED_BOT)
    if facts.addressing is Addressing.NONE and not facts.receives_all:
        return Rating(Admission.REFUSED, Basis.NOT_RECEIVED)
    return _inferred(facts, Basis.BOT_LIST)


def _table_cell(facts: GateFacts) -> tuple[Basis, str]:
    if facts.addressing is not Addressing.NONE:
        return Basis.UNLISTED_ADDRESSED, facts.row.unlisted_addressed
    if not facts.receives_all:
        return Basis.NOT_RECEIVED, "ignore"
    if facts.standing is Standing.LISTED:
        return Basis.LISTED_UNADDRESSED, facts.row.listed_unaddressed
    return Basis.UNLISTED_UNADDRESSED, facts.row.unlisted_unaddressed


def _inferred(facts: GateFacts, basis: Basis) -> Rating:
    if facts.mode is Mode.OFF:
        return Rating(Admission.REFUSED, Basis.MODE_OFF)
    return Rating(Admission.INFERRED, basis)
