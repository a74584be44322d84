"""The checks of a Ticket's pull request, in words for its worker. This calls the Forge."""

import json
import time
from dataclasses import dataclass, field

from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.declined import Declined
from superagent.core.ports.checks import Check, CheckList, Checks, CheckState
from superagent.core.ports.forge import PullState
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn import push_target
from superagent.core.tickets.turn.log_excerpts import Log, Span, first_bytes, likeness, without_times

MOST_EXPLAINED = 5
MOST_SECONDS = 60
LONGEST_NAME = 150
# These are bytes. A report stays below the size at which a tool's result is cut.
ROOM_FOR_LIST = 4_000
ROOM_FOR_TWINS = 4_000
ROOM_FOR_FAILURES = 18_000
PAGE = 27_000


def read_checks(ticket: Ticket, name: str = "", start: int = 0) -> str:
    """Describe the pull request's checks, or without one the base commit's checks, whose failure may be the work."""
    forge, key = ticket.mandate.forge(), pull_request_key(ticket)
    if not (head := forge.pull_request(key).head if key else ticket.base_sha):
        raise Declined("You have no open pull request, so there are no checks. `publish` first.")
    return page_of(forge.checks, head, name, start) if name else overview(forge.checks, head, start)


def pull_request_key(ticket: Ticket) -> str:
    """Returns the Thread key of the Ticket's open pull request, or else of the open one that it was asked on, or ""."""
    if pull := ticket.open_pull_request:
        return pull.thread.key
    asked_on = push_target.contribution_of(ticket)
    return ticket.thread.key if asked_on and asked_on.state is PullState.OPEN else ""


def find(found: CheckList, name: str) -> tuple[str, Check]:
    """Returns the check that the worker means, with the label that it is listed under."""
    labelled, wanted = _labelled(found), one_line(name, LONGEST_NAME)
    if wanted not in labelled:
        names = first_bytes(", ".join(map(_quoted, labelled)), ROOM_FOR_LIST) or "none"
        raise Declined(" ".join([f"No check has that name. The checks are: {names}.", *found.gaps]))
    return wanted, labelled[wanted]


def overview(checks: Checks, head: str, start: int = 0) -> str:
    """List the checks from the `start`th on, failures first, and explain as many different failures as fit."""
    found = checks.of(head)
    rest = list(_labelled(found).items())[start:]
    lines, room = [], ROOM_FOR_LIST
    for label, check in rest:
        reason = "" if check.state is CheckState.FAILED else check.reason
        line = f"- {label}: {check.state}" + (f". {reason}" if reason else "")
        if (room := room - len(line.encode()) - 1) < 0:
            break
        lines.append(line)
    failed = [(label, check) for label, check in rest[: len(lines)] if check.state is CheckState.FAILED]
    failures, explained = _different_failures(checks, failed)
    done = explained if explained < len(failed) else len(lines)
    title = f"Checks of {head}:" if rest else f"No {'further ' if found.checks else ''}check has reported on {head}."
    parts = ["\n".join([title, *lines]), *found.gaps]
    parts += [each.explain(ROOM_FOR_FAILURES // len(failures)) for each in failures]
    if done < len(rest):
        parts.append(f"There is more. For the next checks, call read_checks(start={start + done}).")
    return "\n\n".join(parts)


def page_of(checks: Checks, head: str, name: str, start: int = 0) -> str:
    """Returns one page of a check's output, annotations and log."""
    label, check = find(checks.of(head), name)
    text = _Report(checks, label, check).whole
    page = first_bytes(text[start : start + PAGE], PAGE)
    if start + len(page) < len(text) and page.rfind("\n") > len(page) // 2:
        page = page[: page.rfind("\n") + 1]
    end = start + len(page)
    title = f"## {label}: {check.state} on {head}. Characters {start} to {end} of {len(text)}."
    return f"{title}\n{page}\n" + (f"To go on, call {_call(label, end)}." if end < len(text) else "That is the end.")


class _Report:
    """All that one check says, as one text in which every place has a number."""

    def __init__(self, checks: Checks, label: str, check: Check) -> None:
        details = checks.details(check)
        self.label, self.check, self.log, self._clean_up = label, check, Log(details.log), details.clean_up
        said = dict.fromkeys([check.reason, details.gap, redact(check.output), details.annotations])
        self.said = "".join(f"{each}\n" for each in said if each)
        self.likeness = likeness(self.said + self.log.failure(), check.name)

    @property
    def whole(self) -> str:
        return self.said + self.log.text + self._clean_up

    def differences_from(self, other: "_Report") -> str:
        """Returns a line that names this check, with its first failing line that the other lacks but for times."""
        known = set(map(without_times, other.log.failing_lines()))
        own = next((each for each in self.log.failing_lines() if without_times(each) not in known), "")
        return f"- {self.label}, where it reads: {one_line(own, 200)}" if own else f"- {self.label}"


@dataclass
class _Failure:
    report: _Report
    twins: list[str] = field(default_factory=list)  # a line for each other check that failed in the same way

    def explain(self, room: int) -> str:
        report, log = self.report, self.report.log
        title = f"## {report.label} failed\n{first_bytes(report.check.url, 300)}".strip()
        room -= len(title.encode()) + len(_call(report.label, 0).encode()) + 300
        said = first_bytes(report.said, room // 3 if log.text else room)
        room -= len(said.encode())
        failing = log.failing_parts(room * 2 // 3)
        first = self._passages("The failing part of its log", failing)
        last = log.last_parts(room - len(first.encode()), without=failing)
        parts = [title, said.rstrip(), first, self._passages("From the end of its log" if failing else "Its log", last)]
        if self.twins:
            parts.insert(1, "\n".join(["These failed in the same way, apart from times and their names:", *self.twins]))
        if len(said) + sum(end - start for start, end in failing + last) < len(report.whole):
            parts.append(f"That is not all of it. To read it whole, call {_call(report.label, 0)}.")
        return "\n".join(filter(None, parts))

    def _passages(self, title: str, spans: list[Span]) -> str:
        text, offset = self.report.log.text, len(self.report.said)
        passages = [f"[from character {offset + start}]\n{text[start:end].rstrip()}" for start, end in spans]
        return "\n".join([f"{title}:", *passages]) if passages else ""


def _different_failures(checks: Checks, failed: list[tuple[str, Check]]) -> tuple[list[_Failure], int]:
    """Returns the failures of as many of the checks as one report holds, and how many checks that is."""
    failures: dict[str, _Failure] = {}
    deadline, room = time.monotonic() + MOST_SECONDS, ROOM_FOR_TWINS
    for number, (label, check) in enumerate(failed):
        report = _Report(checks, label, check)
        # Checks that say nothing are not known to have failed in the same way.
        key = report.likeness if report.log.text or check.output else f"{number} alone"
        if same := failures.get(key):
            same.twins.append(report.differences_from(same.report))
            room -= len(same.twins[-1].encode()) + 1
        elif len(failures) < MOST_EXPLAINED:
            failures[key] = _Failure(report)
        else:
            return list(failures.values()), number
        if room < 0 or time.monotonic() > deadline:
            return list(failures.values()), number + 1
    return list(failures.values()), len(failed)


def _labelled(found: CheckList) -> dict[str, Check]:
    """Returns the checks, failures first, each under its name. A name that is taken gets a number."""
    labelled: dict[str, Check] = {}
    for check in sorted(found.checks, key=lambda check: (list(CheckState).index(check.state), check.name)):
        label, number = one_line(check.name, LONGEST_NAME), 1
        while label in labelled:
            number += 1
            label = f"{one_line(check.name, LONGEST_NAME - 10)} #{number}"
        labelled[label] = check
    return labelled


def _call(label: str, start: int) -> str:
    return f"read_checks(name={_quoted(label)}, start={start})"


def _quoted(label: str) -> str:
    return json.dumps(label, ensure_ascii=False)
