"""Which of a Node project's scripts run its tests and linters, once and without changing a file."""

import re
from collections.abc import Mapping

from executor.environment.detection.detection_state import Folder
from executor.environment.detection.node.managers import Manager

TEST_SCRIPTS = ("test", "test:unit", "test:ci", "test:run", "test-unit", "test-ci", "unit", "tests", "jest", "vitest")
LINT_SCRIPTS = ("lint", "typecheck", "type-check", "check-types")
IN_EVERY_MEMBER = {
    Manager.NPM: "npm test --workspaces --if-present",
    Manager.PNPM: "pnpm --recursive --no-bail test",
    Manager.YARN: "npm test --workspaces --if-present",  # Yarn 1 fails at the first member without the script
    Manager.BERRY: "yarn workspaces foreach --all run test",
}
# The patterns below may go through a script once for each of its words.
LONGEST_READ = 5_000
MOST_CALLED = 50
_PLACEHOLDER = re.compile(r"no test specified|^\s*+(?:echo\b[^&|;]*+|exit \d|true)?\s*+$")
_CHANGES_FILES = re.compile(r"--(?:fix|write|apply|updateSnapshot)\b(?![=-])|(?:jest|vitest)\b[^&|;]* -u\b")
_WATCHES = re.compile(
    r"--watch(?:All)?\b(?![=-])|\b(?:vitest (?:watch|dev)|nodemon|cypress open)\b|(?:mocha|ava)\b[^&|;]* -w\b"
)
# These runners watch for changes unless they believe that they are in CI.
_WATCHES_OUTSIDE_CI = re.compile(r"\b(?:vitest(?! run)|(?:react-scripts|craco|react-app-rewired) test)\b")
_CALLED_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|run-[sp]|npm-run-all)(?: run(?:-script)?)?(?: -\S+)* ([\w:.-]+)")
_TEST_FILE = re.compile(r"(?:tests?/.*|.*[._-]test|test(?:-[^/]*)?)\.[cm]?js")


def tests(folder: Folder, scripts: Mapping[str, str], manager: Manager, *, has_members: bool) -> tuple[str, ...]:
    real = [name for name in TEST_SCRIPTS if not _PLACEHOLDER.search(scripts.get(name, ""))]
    for name in real:
        if _is_safe(text := with_called(scripts, name)):
            no_watch = " -- --watch=false" if manager is Manager.NPM else " --watch=false"
            once = no_watch if re.search(r"\bng test\b", text) else ""
            return (f"{'CI=true ' if _WATCHES_OUTSIDE_CI.search(text) else ''}{_run(manager, name)}{once}",)
    for name in real:
        if direct := _runner_alone(scripts[name]):
            return (f"{'yarn' if manager is Manager.BERRY else 'npx --no --'} {direct}",)
    if has_members:
        return (f"CI=true {IN_EVERY_MEMBER[manager]}",)
    has_test_files = any(_TEST_FILE.fullmatch(name) and "node_modules/" not in name for name in folder.files)
    return ("node --test",) if has_test_files and not real else ()


def linters(scripts: Mapping[str, str], manager: Manager) -> tuple[str, ...]:
    safe = [name for name in LINT_SCRIPTS if name in scripts and _is_safe(with_called(scripts, name))]
    return tuple(_run(manager, name) for name in safe)


def _run(manager: Manager, script: str) -> str:
    return f"{manager.program} {'test' if script == 'test' else f'run {script}'}"


def _is_safe(script: str) -> bool:
    return not _CHANGES_FILES.search(script) and not _WATCHES.search(script)


def with_called(scripts: Mapping[str, str], name: str) -> str:
    """Returns the script's text, followed by the text of each script that runs with it."""
    names = [name]
    for each in names:
        called = dict.fromkeys([f"pre{each}", f"post{each}", *_CALLED_SCRIPT.findall(scripts[each][:LONGEST_READ])])
        names += [other for other in called if other in scripts and other not in names][: MOST_CALLED - len(names)]
    return "\n".join(scripts[each] for each in names)[:LONGEST_READ]


def _runner_alone(script: str) -> str:
    """Returns the bare command of the script's test runner, to replace a script that watches or changes files."""
    runners = {"vitest": "vitest run", "jest": "jest", "mocha": "mocha", "ava": "ava"}
    return next((command for name, command in runners.items() if re.search(rf"\b{name}\b", script)), "")
