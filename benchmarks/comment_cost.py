"""The costliest comment against prose of its length: from its webhook through its Eval to the panel's pages."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.figure import Figure
from benchmarks.team import Team, serving
from benchmarks.testbed import Testbed
from superagent.demo.panel_visitor import Visitor
from tests.support.costly_texts import COSTLY, LONGEST_COMMENT, PROSE, comment
from tests.support.model_scripts import IGNORE, playing
from tests.support.processes import descendants

ON_A_PAGE = 60
LONGEST_PARSED = 10_000  # the panel shows a longer text plain
PASSWORD = "only-for-this-benchmark"
# The mention is not the first word, which needs no parsing. With an emoji, Python takes four bytes for each character.
REQUEST = "So, @acme-agent 🙂 see #1.\n\n"


@dataclass(frozen=True)
class Cost:
    seconds: float  # of processor time, in all of `serve`
    megabytes: float  # by which its processes grew, at their peaks


def measure(testbed: Testbed) -> Iterator[Figure]:
    shapes = dict(list(COSTLY.items())[:2]) if testbed.quick else COSTLY
    with serving(testbed, playing(route=IGNORE)) as team:
        team.stack.run("createsuperuser", "--noinput", "--username=a", "--email=", DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        visitor = Visitor(team.stack, "a", PASSWORD)
        one = partial(_of_one_comment, team, visitor)
        one(PROSE)  # loads what is loaded on first use
        yield from _figures("The costliest comment", one, shapes, rounds=1 if testbed.quick else 3)
        few = {name: shapes[name] for name in ("tables with short rows", "ampersands", "tags") if name in shapes}
        for length in (LONGEST_PARSED, LONGEST_COMMENT):
            page = partial(_of_a_page, team, visitor, length)
            yield from _figures(f"A Thread's page with {ON_A_PAGE} comments of {length:,} characters", page, few, 1)


def _figures(what: str, cost_of: Callable[[str], Cost], shapes: dict[str, str], rounds: int) -> Iterator[Figure]:
    prose = median(cost_of(PROSE).seconds for _ in range(3))
    costs = {name: [cost_of(template) for _ in range(rounds)] for name, template in shapes.items()}
    seconds, slowest = max((median(each.seconds for each in found), name) for name, found in costs.items())
    megabytes, largest = max((each.megabytes, name) for name, found in costs.items() for each in found)
    measured, baseline = f"{seconds * 1000:.0f} ms ({slowest})", f"{prose * 1000:.0f} ms for prose"
    yield Figure(f"{what}, processor time", measured, baseline, seconds / prose, at_most=10)
    yield Figure(f"{what}, memory", f"{megabytes:.0f} MB ({largest})", "", megabytes, at_most=50)


def _of_one_comment(team: Team, visitor: Visitor, template: str) -> Cost:
    alice, calls = team.github.user("alice"), len(team.model.calls)
    issue = team.repository.open_issue(alice, "A wish", "It is below.")

    def take_and_show() -> None:
        issue.comment(alice, comment(REQUEST + template))
        team.stack.until("the Eval", lambda: len(team.model.calls) > calls)
        time.sleep(0.2)  # for its Decision. Asking for it would count as part of the cost.
        visitor.read(_latest_thread(visitor))

    return _cost(team, take_and_show)


def _of_a_page(team: Team, visitor: Visitor, length: int, template: str) -> Cost:
    mallory = team.github.user("mallory")
    issue = team.repository.open_issue(mallory, "A wish", "It is below.")
    for number in range(ON_A_PAGE):
        issue.comment(mallory, comment(f"{number} {REQUEST}{template}", length)[:length])
    return _cost(team, partial(visitor.read, _latest_thread(visitor)))


def _latest_thread(visitor: Visitor) -> str:
    return str(re.findall(r'href="(/threads/\d+/)', visitor.read("/threads/"))[0])


def _cost(team: Team, act: Callable[[], object]) -> Cost:
    assert team.stack.process
    processes = [Path(f"/proc/{pid}") for pid in (team.stack.process.pid, *descendants(team.stack.process.pid))]
    for each in processes:
        (each / "clear_refs").write_text("5")  # the peak starts again from the present size
    seconds, megabytes = _seconds(processes), _peak_megabytes(processes)
    act()
    return Cost(_seconds(processes) - seconds, _peak_megabytes(processes) - megabytes)


def _seconds(processes: list[Path]) -> float:
    # This is the number of a process's CPU clock on Linux, as `clock_getcpuclockid` gives it.
    return sum(time.clock_gettime(~int(each.name) << 3 | 2) for each in processes)


def _peak_megabytes(processes: list[Path]) -> float:
    return sum(int(re.findall(r"VmHWM:\s+(\d+)", (each / "status").read_text())[0]) for each in processes) * 1024 / 1e6
