"""What a worker reads of checks and their logs, whatever their size and language."""

import json
import random
import re

import pytest

from executor.tools.tool import LONGEST_RESULT
from superagent.core.ports.checks import Check, CheckDetails, CheckList, CheckState
from superagent.core.tickets.turn.check_reports import overview, page_of

pytestmark = pytest.mark.django_db

NOISE = "".join(f"test_{each} passed\n" for each in range(5000))


class Failures:
    """Checks that have failed, each given as its name and its log."""

    def __init__(self, *failures, output=""):
        self.logs = [log for _, log in failures]
        self.checks = [
            Check(name, CheckState.FAILED, output=output, handle=str(at)) for at, (name, _) in enumerate(failures)
        ]

    def of(self, sha):
        return CheckList(self.checks, [])

    def details(self, check):
        return CheckDetails(log=self.logs[int(check.handle)])


@pytest.mark.parametrize(
    "failure",
    [
        "E       assert 1 == 2",
        "--- FAIL: TestGreeting (0.00s)",
        "thread 'greets' panicked at src/lib.rs:4:5:",
        "  ● greeting › is spelled right",
        "src/greet.ts(3,1): error TS2322: Type 'string' is wrong",
        "[ERROR] Tests run: 3, Failures: 1",
        "ModuleNotFoundError: No module named 'greet'",
    ],
)
def test_failure_in_the_middle_of_a_long_log_is_shown_before_its_end(failure):
    report = overview(Failures(("tests", f"{NOISE}{failure}\n{NOISE}The end")), "head")
    assert report.index(failure) < report.index("The end")


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        ("FAILED at 10:01:02 after 1m 3.2s", "FAILED at 11:12:13 after 950 ms", True),
        ("FAILED\nin /opt/python3.11.4/lib on ubuntu", "FAILED\nin /opt/python3.12.10/lib on macos", True),
        ("Runner name: 'fv-az1'\nshard 1 went wrong", "Runner name: 'big-7'\nshard 2 went wrong", True),
        ("Installing a wheel\nFAILED", "Building from source\nFAILED", True),
        ("AssertionError: got 1", "AssertionError: got 2", False),
        ("--- FAIL: TestSum\n  got 7", "--- FAIL: TestSum\n  got 8", False),
        (
            "No cheese\n##[error]Process completed with exit code 1.",
            "##[error]Process completed with exit code 1.",
            False,
        ),
    ],
)
def test_failures_are_equal_apart_from_times_runners_and_matrix_values(one, other, are_equal):
    report = overview(Failures(("test (ubuntu, 3.11, 1)", one), ("test (macos, 3.12, 2)", other)), "head")
    assert report.count("\n## ") == (1 if are_equal else 2)


def test_failing_line_that_differs_only_by_a_name_is_still_shown():
    report = overview(Failures(("unit", "AssertionError: unit broke"), ("docs", "AssertionError: docs broke")), "head")
    assert (report.count("\n## "), "unit broke" in report, "docs broke" in report) == (1, True, True)


@pytest.mark.parametrize("seed", range(3))
def test_every_result_fits_and_following_the_results_reaches_every_check_and_character(seed):
    chance = random.Random(seed)
    pieces = ["错误" * 40, "🙂" * 900, "plain " * 9, "\n", "\n" * 20, "AssertionError: 不对\n", "FAILED ", "\r\n"]
    logs = ["".join(chance.choices(pieces, k=chance.choice([0, 5, 150]))) for _ in range(chance.choice([2, 9]))]
    names = ["build", "构建" * 100, *(f"测试 ({each})" for each in range(20))]
    failures = [(chance.choice(names), chance.choice(logs)) for _ in range(chance.choice([6, 50]))]
    checks = Failures(*failures, output=chance.choice(["", "说明" * 9000]))

    reports = [overview(checks, "head")]
    while more := re.search(r"read_checks\(start=(\d+)\)\.$", reports[-1]):
        reports.append(overview(checks, "head", int(more[1])))
    labels = {label for report in reports for label in re.findall(r"^- (.*): failed$", report, re.MULTILINE)}
    assert len(labels) == len(failures)

    wholes = []
    for label in labels:
        pages = [page_of(checks, "head", label)]
        while more := re.search(r"read_checks\(name=(.*), start=(\d+)\)\.$", pages[-1]):
            pages.append(page_of(checks, "head", json.loads(more[1]), int(more[2])))
        wholes.append("".join(page.partition("\n")[2].rpartition("\n")[0] for page in pages))
        reports += pages
    output = checks.checks[0].output
    assert sorted(wholes) == sorted((f"{output}\n" if output else "") + log for _, log in failures)
    assert max(len(report.encode()) for report in reports) <= LONGEST_RESULT


def test_failures_that_share_only_a_harmless_line_are_shown_apart():
    start = "with:\n  fail-on-error: true\n" + "set up\n" * 30
    logs = {"lint": f"{start}  3:1  error  'x' is unused\n", "build": f"{start}Error: Cannot find module\n"}
    report = overview(Failures(*logs.items()), "head")
    assert ("same way" in report, "is unused" in report, "Cannot find" in report) == (False, True, True)
