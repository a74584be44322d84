"""Reading from a command's output which single tests failed, for the runners that name them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

LONGEST_LINE = 400
MOST_FAILING = 5000

# A runner that stops at a failure lets an old red test hide a new one. pytest reads these after its own settings.
PYTEST_OPTIONS = "-rfE --maxfail=0 --continue-on-collection-errors"
_CARGO_TEST = re.compile(r"\bcargo test\b(?!.*--no-fail-fast)")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_CUT_SHORT = re.compile(
    r"\[… [0-9,]+ bytes left out …\]|!+ (?:stopping after|Interrupted|xdist\.dsession\.Interrupted)|INTERNALERROR>"
    r"|panic: |fatal error: |Test Suites: .* \d+ of \d+ total|\s*process didn't exit successfully: .*\(signal"
    r"|error: could not compile"
)
_NOT_FOUND = re.compile(
    r"\S*python[\d.]*: (?:No module named|can't open file|Error while finding module)|\S*sh: \d+: (?:cannot|Can't) open"
    r"|npm (?:error|ERR!) (?:Missing script|enoent)|.*(?:ERR_PNPM_NO_SCRIPT|Command \".*\" not found)"
    r"|make: \*\*\* No (?:rule|targets)|ERROR: (?:file or directory )?not found:|Could not find '|  requireStack: \[\]"
    r"|error: no (?:such command|test target named)|\S*sh: (?:line )?\d+: (?:cd: |.*not found$)"
)
_NOT_LOADED = re.compile(
    r"(?:E +)?(?:ModuleNotFound|Import)Error\b|.*(?:Cannot find module|does not provide an export)|FAIL\t.* failed\]$"
    r"|error: could not compile|\[ERROR\] COMPILATION ERROR"
)
_NO_TEST = re.compile(
    r"[= ]*(?:no tests ran|\d+ (?:skipped|deselected)(?:, \d+ (?:skipped|deselected|warnings?))*) in \d"
    r"|Ran 0 tests in|No test(?:s| files) found|\s*Tests:? +\d+ skipped(?:, \d+ total| \(\d+\))$|\s+0 passing\b"
    r"|# pass 0$|\?\s+\S+\s+\[no test files\]|ok\s.*\[no tests to run\]|test result: ok\. 0 passed|\[INFO\] No tests"
)
_SOME_TEST = re.compile(
    r"(?!.*\[no tests to run\])(?:ok\s+\S+\s|.*\b[1-9]\d* (?:passed|passing|failed|failing)\b|Ran [1-9]|# pass [1-9]"
    r"|.*Tests run: [1-9])"
)
_ALL_SKIPPED = re.compile(r"^Ran (\d{1,9}) tests? in [\d.]{1,20}s\n\nOK \(skipped=\1\)$", re.MULTILINE)
# The line in which a runner counts the tests that passed. unittest and Maven count all that ran, less the others.
_PASSED = re.compile(
    r"[= ]*(?:\d+ [a-z ]+, )*(\d{1,9}) passed\b.* in \d|\s*Tests:? .*?\b(\d{1,9}) passed|\s+(\d{1,9}) passing\b"
    r"|[#ℹ] pass +(\d{1,9})$|test result: \w+\. (\d{1,9}) passed|Ran (\d{1,9}) tests? in"
    r"|\[\w+\] Tests run: (\d{1,9}), Failures: \d+, Errors: \d+, Skipped: \d+$"
)
_NOT_PASSED = re.compile(r"(?:OK|FAILED) \(.*\)$|\[\w+\] Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$")
# Node counts a file as a passed test if it reports none, as when something has ended its process.
_WHOLE_FILE = re.compile(r"(?:ok \d+ - |✔ )\S+\.[cm]?[jt]s(?: \([\d.]+ms\))?$")
_OTHER_COUNT = re.compile(r"(?:failures=|errors=|skipped=|Failures: |Errors: |Skipped: )(\d{1,9})")


@dataclass(frozen=True)
class Report:
    failing: tuple[str, ...]  # a name that occurs again is numbered
    is_cut_short: bool  # the runner may have left tests out, or the output their names
    does_not_load: bool
    found_nothing: bool  # the program, the script or the named test is not there
    ran_no_test: bool
    passed: int  # 0 also if the runner does not count them


def to_the_end(command: str) -> str:
    """Returns the script that runs the command so that no failure stops it or is lost in a pipe."""
    whole = _CARGO_TEST.sub("cargo test --no-fail-fast", command)
    return f'set -o pipefail; export PYTEST_ADDOPTS="$PYTEST_ADDOPTS {PYTEST_OPTIONS}"\n{whole}'


def read(output: str) -> Report:
    lines = [line[:LONGEST_LINE].rstrip() for line in output.split("\n")]
    seen: Counter[str] = Counter()
    failing = []
    for name in (_ADDRESS.sub("0x…", name) for reader in _READERS for name in reader(lines)):
        seen[name] += 1
        failing.append(name if seen[name] == 1 else f"{name} ({seen[name]})")

    def has(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.match, lines))

    return Report(
        failing=tuple(failing[:MOST_FAILING]),
        is_cut_short=len(failing) > MOST_FAILING or has(_CUT_SHORT),
        does_not_load=has(_NOT_LOADED),
        found_nothing=not failing and has(_NOT_FOUND) and not has(_SOME_TEST),
        ran_no_test=not failing and ((has(_NO_TEST) and not has(_SOME_TEST)) or bool(_ALL_SKIPPED.search(output))),
        passed=_count_passed(lines),
    )


def _count_passed(lines: list[str]) -> int:
    counted = sum(int(found[found.lastindex or 0]) for found in map(_PASSED.match, lines) if found)
    others = (int(count) for line in lines if _NOT_PASSED.match(line) for count in _OTHER_COUNT.findall(line))
    return max(counted - sum(others) - sum(bool(_WHOLE_FILE.match(line)) for line in lines), 0)


def _pytest(lines: list[str]) -> Iterator[str]:
    in_summary = False
    for line in lines:
        if line.startswith("="):
            in_summary = "short test summary info" in line
        elif in_summary and (found := re.match(r"(?:FAILED|ERROR|SUBFAIL\w*(\S.*?[\])])?) (\S.*)", line)):
            name, _, rest = found[2].partition(" - ")
            if "[" in name and not name.endswith("]"):  # the dash is in its parameters
                name = f"{name} - {rest.partition('] - ')[0].removesuffix(']')}]"
            yield name + (found[1] or "")


def _unittest(lines: list[str]) -> Iterator[str]:
    for before, line in pairwise(lines):
        if before == "=" * 70 and (found := re.match(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.+)", line)):
            yield found[1]


def _jest(lines: list[str]) -> Iterator[str]:
    if not any(line.startswith("Test Suites:") for line in lines):
        return
    file, is_repeat = "", False
    for line in lines:
        if line.startswith(("Summary of all failing tests", "Test Suites:")):
            file, is_repeat = "", line.startswith("Summary")
        elif found := re.match(r" ?(PASS|FAIL) +(.+)", line):
            file = re.sub(r" \([\d.]+ m?s.*", "", found[2]) if found[1] == "FAIL" and not is_repeat else ""
        elif file and line.startswith("  ● ") and line != "  ● Console":
            yield f"{file} › {line[4:]}"


def _vitest(lines: list[str]) -> Iterator[str]:
    if not any(line.startswith(" Test Files ") for line in lines):
        return
    for line in lines:
        if line.startswith(" FAIL  "):
            yield line[7:] if " > " in line else line[7:].partition(" [ ")[0]
        elif found := re.match(r" +Errors +(\d{1,3}) error", line):
            yield from ["an unhandled error"] * int(found[1])


def _mocha(lines: list[str]) -> Iterator[str]:
    in_summary, title = False, list[str]()
    for line in lines:
        in_summary = in_summary or bool(re.fullmatch(r"  \d+ failing", line))
        if in_summary and (found := re.match(r"  \d+\) (.+)", line)):
            title = [found[1]]
        elif title:
            title.append(line.strip())
        if title and title[-1].endswith(":"):
            yield " ".join(title)[:-1][:LONGEST_LINE]
            title = []


def _tap(lines: list[str]) -> Iterator[str]:
    found = (re.match(r" *not ok \d+ (?:- )?(.+)", line) for line in lines if "# TODO" not in line)
    return (each[1] for each in found if each)


def _go(lines: list[str]) -> Iterator[str]:
    tests: list[str] = []
    for line in lines:
        if found := re.match(r" *--- FAIL: (\S+)", line):
            tests.append(found[1])
        elif found := re.match(r"FAIL\t(\S+)", line):
            yield from [f"{found[1]}.{test}" for test in tests] or [found[1]]
            tests = []


def _cargo(lines: list[str]) -> Iterator[str]:
    target = ""
    for line in lines:
        if found := re.match(r" +(?:Running .*/(\w+)-[0-9a-f]{16}|Doc-tests (\S+))", line):
            target = f"{found[1] or found[2]}: "
        elif found := re.fullmatch(r"test (.+) \.\.\. FAILED|(\S.*) --- FAILED", line):
            yield target + re.sub(r" \(line \d+\)", "", found[1] or found[2])


Reader = Callable[[list[str]], Iterator[str]]
_READERS: tuple[Reader, ...] = (_pytest, _unittest, _jest, _vitest, _mocha, _tap, _go, _cargo)
