"""The commands that may run a fix's tests, the narrowest first. The proof finds out which of them does."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence

from executor.environment.setup.commands import as_typed
from executor.evidence import file_kinds
from executor.git.tree import Tree
from executor.setup_plan import Ecosystem, Project
from superagent.config.schema import RepositorySettings

# The files from which a runner collects tests, unlike helpers and data.
_COLLECTED: dict[Ecosystem, re.Pattern[str]] = {
    "python": re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$"),
    "npm": re.compile(r"(?:[._-](?:test|spec)|(?:^|/)(?:tests?|specs?|__tests__)(?:/[^/]+)?)\.[cm]?[jt]sx?$"),
    "go": re.compile(r"_test\.go$"),
    "cargo": re.compile(r"(?:^|/)tests/[^/]+\.rs$"),
    "maven": re.compile(r"(?:^|/)src/test/.*\.(?:java|kt)$"),
}
_NODE_RUNNER = re.compile(r"(?:jest|vitest|mocha|ava|tap|node --test)(?: |$)")
# For a repository that has tests and no manifest.
_BARE_RUNNERS: dict[Ecosystem, tuple[str, ...]] = {
    "python": ("python3 -m pytest", "python3 -m unittest"),
    "npm": ("node --test",),
}


def for_tests(
    paths: Sequence[str], projects: Sequence[Project], settings: RepositorySettings, fixed: Tree
) -> list[str]:
    """A whole suite comes last: one test that fails for another reason is enough to spoil a proof."""
    tested = [each for each in projects if each.tests]
    owners = {_owner(path, tested) for path in paths}
    chosen = [each for each in tested if (each.directory, each.ecosystem) in owners]
    narrow = [as_typed(each.directory, _narrowed(each, paths, fixed)) for each in chosen]
    whole = [as_typed(each.directory, each.tests[0]) for each in chosen]
    guesses = () if chosen else _guesses(paths, fixed)
    found = [_all_of(narrow), _all_of(settings.verify or ()), _all_of(whole), *guesses]
    return list(dict.fromkeys(filter(None, found)))


def is_collected(path: str) -> bool:
    return any(pattern.search(path) for pattern in _COLLECTED.values())


def _owner(path: str, projects: Sequence[Project]) -> tuple[str, Ecosystem] | None:
    """Returns the innermost project around the file, and of several there the one whose runner collects it."""
    around = [each for each in projects if each.directory == "." or path.startswith(f"{each.directory}/")]
    ranked = sorted(around, key=lambda each: (bool(_COLLECTED[each.ecosystem].search(path)), len(each.directory)))
    return (ranked[-1].directory, ranked[-1].ecosystem) if ranked else None


def _narrowed(project: Project, paths: Sequence[str], fixed: Tree) -> str:
    command, inside = project.tests[0], (posixpath.relpath(path, project.directory) for path in paths)
    files = [
        path for path in inside if _COLLECTED[project.ecosystem].search(path) and not path.startswith(("-", "../"))
    ]
    if not files:
        return command
    match project.ecosystem:
        case "python" if command.endswith("manage.py test"):
            return f"{command} {shlex.join(each.removesuffix('.py').replace('/', '.') for each in files)}"
        case "python" if " discover -s " in command:
            return _all_of([f"{command} -p {shlex.quote(posixpath.basename(each))}" for each in files])
        case "npm" if runner := _runner_among_steps(project, fixed):
            return f"CI=true {runner} {shlex.join(files)}"
        case "npm" if re.search(r"\bnpm (?:test|run \S+)$", command):
            return f"{command} -- {shlex.join(files)}"
        case "python" | "npm":
            return f"{command} {shlex.join(files)}"
        case "go":
            return f"go test {shlex.join(dict.fromkeys(f'./{posixpath.dirname(each)}' for each in files))}"
        case "cargo":
            return " ".join([command, *(f"--test {shlex.quote(_stem(each))}" for each in files)])
        case "maven":
            names = shlex.quote(f"-Dtest={','.join(map(_stem, files))}")
            return f"{command} {names} -Dsurefire.failIfNoSpecifiedTests=false"


def _runner_among_steps(project: Project, fixed: Tree) -> str:
    """Arguments reach only the last step of a script such as `jest && tsc`, so its runner is called alone."""
    manifest = posixpath.normpath(f"{project.directory}/package.json")
    scripts = file_kinds.scripts_in(manifest, fixed.read(manifest) or "", file_kinds.words_of(project.tests))
    steps = [step.strip() for script in scripts for step in re.split(r"&&|\n", script)]
    return next(filter(_NODE_RUNNER.match, steps), "") if len(steps) > 1 else ""


def _guesses(paths: Sequence[str], fixed: Tree) -> Iterator[str]:
    for ecosystem, runners in _BARE_RUNNERS.items():
        if files := [path for path in paths if _COLLECTED[ecosystem].search(path) and not path.startswith("-")]:
            yield from (f"{runner} {shlex.join(files)}" for runner in runners)
    texts = fixed.read_all(path for path in paths if re.search(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.(?:py|sh)$", path))
    scripts = [path for path, text in texts.items() if "__main__" in text or not file_kinds.names_of_tests(text)]
    yield _all_of([f"{'bash' if each.endswith('.sh') else 'python3'} {shlex.quote(f'./{each}')}" for each in scripts])


def _all_of(commands: Sequence[str]) -> str:
    return " && ".join(f"({each})" if len(commands) > 1 else each for each in commands)


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
