"""Failures that a stand-in has been told to show."""

import re
import threading
from dataclasses import dataclass, field

from superagent.demo.standins.exchange import Refusal, Request


@dataclass(frozen=True)
class Drop:
    """Close the connection with no reply."""


@dataclass(frozen=True)
class Stall:
    seconds: float
    released: threading.Event = field(default_factory=threading.Event)


@dataclass
class Fault:
    method: str
    pattern: str
    effect: Refusal | Drop | Stall
    times: int | None
    after: bool
    """Whether the request takes effect before the fault shows."""
    containing: str = ""

    def matches(self, request: Request) -> bool:
        if self.times == 0 or self.method != request.method:
            return False
        return bool(re.search(self.pattern, request.path)) and self.containing.encode() in request.body


class Faults:
    """A request meets at most one fault: the oldest that matches and is not used up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._faults: list[Fault] = []

    def add(self, fault: Fault) -> None:
        with self._lock:
            self._faults.append(fault)

    def take(self, request: Request) -> Fault | None:
        with self._lock:
            fault = next((fault for fault in self._faults if fault.matches(request)), None)
            if fault and fault.times is not None:
                fault.times -= 1
            return fault

    def clear(self) -> None:
        with self._lock:
            for fault in self._faults:
                if isinstance(fault.effect, Stall):
                    fault.effect.released.set()
            self._faults.clear()
