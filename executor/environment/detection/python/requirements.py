"""A Python project's lists of requirements, and which of them its tests and linters need."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from executor.environment.detection.detection_state import Folder
from executor.environment.detection.python import poetry_requirements
from executor.environment.detection.python.manifests import Include, Manifests

Entries = list[str | Include]

MOST_INCLUDED = 30
MOST_CHOSEN = 12
MOST_WORKFLOWS = 4
TASK_FILES = ("Makefile", "justfile", "noxfile.py")
EVERY_EXTRA = "*"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_WANTED = re.compile(r"(unit|py)?test(s|ing)?|dev(el|elop|elopment)?|lint(ers?|ing)?|typ(es|ing|echeck(ing)?)|mypy")
# These words may stand beside a wanted word. Any other, as in `test-gpu` or `dev-docs`, makes a list unwanted.
_PLAIN = re.compile(r"requirements?|deps|dependencies|unit|core|base|common|local|check(ing)?")
# Each of these packages takes gigabytes.
_HEAVY = re.compile(r"torch|tensorflow|jax|cupy|nvidia-|vllm|pyspark|sentence-transformers|paddlepaddle|mxnet")
_REQUIREMENTS_FILE = re.compile(
    r"(?:tests?/|dev/|ci/)?(?:[\w-]+[-_.])?requirements(?:[-_.][\w-]+)?\.(?:txt|pip)|requirements/[\w-]+\.(?:txt|pip)"
)
_WORKFLOW = re.compile(r"\.github/workflows/[\w.-]*(?:test|ci|main|python)[\w.-]*\.ya?ml", re.IGNORECASE)
_NAMED_EXTRAS = re.compile(r"""(?:--extras?[ =]["']?|[\s"']\.\[)([\w,-]+)""")
_MAIN_FILES = ("requirements.txt", *(f"requirements/{name}.txt" for name in ("base", "common", "main", "requirements")))


class ListKind(Enum):
    MAIN = auto()
    EXTRA = auto()
    GROUP = auto()
    FILE = auto()  # the list's name is the file's path
    OTHER = auto()  # what no manifest installs: tox's `deps`, or only the test runner


@dataclass(frozen=True)
class RequirementList:
    kind: ListKind
    name: str
    requirements: tuple[Requirement, ...] = ()  # as far as they can be read without running anything

    @property
    def names(self) -> set[str]:
        return {canonicalize_name(each.name) for each in self.requirements}


def choose_lists(manifests: Manifests, *, for_pip: bool) -> list[RequirementList]:
    """Returns the lists to install: main, test and development lists, one with pytest if they lack it, CI's extras."""
    lists = [*_files(manifests.folder), *_declared(manifests), *_pdm(manifests)] if for_pip else _declared(manifests)
    wanted = [each for each in lists if each.kind is ListKind.MAIN or each.name in _MAIN_FILES or _is_wanted(each.name)]
    if not any("pytest" in each.names for each in wanted):
        others = [each for each in lists if "pytest" in each.names] or [_tox(manifests)]
        wanted += [each for each in [min(others, key=lambda each: len(each.requirements))] if "pytest" in each.names]
    if others := [each for each in lists if each.kind is ListKind.EXTRA and each not in wanted and _is_light(each)]:
        used = _extras_in_ci(manifests)
        wanted += [each for each in others if used & {each.name, EVERY_EXTRA}]
    return wanted[:MOST_CHOSEN]


def parsed(lines: Iterable[str]) -> tuple[Requirement, ...]:
    """Returns the requirements in the lines. Any other line is left out, so that none can act as an option."""
    found = []
    for line in lines:
        text = re.split(r"\s(?:#|--hash|\\$)", line.strip(), maxsplit=1)[0].strip()
        with suppress(InvalidRequirement, RecursionError):
            found += [Requirement(text)] if text.isprintable() else []
    return tuple(found)


def _extras_in_ci(manifests: Manifests) -> set[str]:
    """Returns the extras that CI and task files install, as the tests often need them. EVERY_EXTRA means all extras."""
    folder = manifests.folder
    workflows = [name for name in folder.files if _WORKFLOW.fullmatch(name)][:MOST_WORKFLOWS]
    text = "\n".join(folder.text(name) for name in (*TASK_FILES, *workflows))
    named = " ".join([*_NAMED_EXTRAS.findall(text), manifests.tox.section("testenv").get("extras", "")])
    return {*named.replace(",", " ").split(), *([EVERY_EXTRA] if "--all-extras" in text else [])}


def _is_wanted(name: str) -> bool:
    words = re.split(r"[-_./]", name.lower().removesuffix(".txt").removesuffix(".pip"))
    if telling := [word for word in words if not _PLAIN.fullmatch(word)]:
        return all(_WANTED.fullmatch(word) for word in telling)
    return {"requirements", "local"} <= set(words)  # Django projects give their development list this name


def _is_light(listed: RequirementList) -> bool:
    return "doc" not in listed.name and not any(_HEAVY.match(name) for name in listed.names)


def _declared(manifests: Manifests) -> list[RequirementList]:
    main, extras, groups = _tables(manifests)
    own = canonicalize_name(manifests.name)

    def expanded(entries: list[str | Include], seen: set[str]) -> Iterator[Requirement]:
        """Yields the entries' requirements, with the groups and own extras that they refer to, except for docs."""
        for entry in entries:
            referred = [(groups, entry.include_group)] if isinstance(entry, Include) else []
            for requirement in parsed([entry] if isinstance(entry, str) else []):
                if canonicalize_name(requirement.name) == own:
                    referred += [(extras, name) for name in sorted(requirement.extras)]
                else:
                    yield requirement
            for table, name in referred:
                if (key := f"{table is extras} {name}") not in seen and len(seen) < MOST_INCLUDED and "doc" not in name:
                    seen.add(key)
                    yield from expanded(table.get(name, []), seen)

    lists = [RequirementList(ListKind.MAIN, "main", tuple(expanded(main, set())))]
    for kind, table in ((ListKind.EXTRA, extras), (ListKind.GROUP, groups)):
        named = {name: entries for name, entries in table.items() if _NAME.fullmatch(name)}
        lists += [RequirementList(kind, name, tuple(expanded(entries, set()))) for name, entries in named.items()]
    return lists


def _tables(manifests: Manifests) -> tuple[Entries, dict[str, Entries], dict[str, Entries]]:
    """Returns the main requirements, the extras and the groups, from whichever manifests have them."""
    pyproject, setup_cfg = manifests.pyproject, manifests.setup_cfg
    main: Entries = [*setup_cfg.section("options").get("install_requires", "").splitlines()]
    extras: dict[str, Entries] = {name: [] for name in _extras_in_code(manifests)}
    extras |= {name: [*text.splitlines()] for name, text in setup_cfg.section("options.extras_require").items()}
    groups = {name: [*entries] for name, entries in pyproject.dependency_groups.items()}
    if project := pyproject.project:
        main += project.dependencies
        extras |= {name: [*entries] for name, entries in project.optional_dependencies.items()}
    if (uv := pyproject.tool.uv) and uv.dev_dependencies:
        groups.setdefault("dev", []).extend(uv.dev_dependencies)
    if poetry := pyproject.tool.poetry:
        main += poetry_requirements.main(poetry, manifests.folder)
        extras |= {name: [*each] for name, each in poetry_requirements.extras(poetry, manifests.folder).items()}
        for name, entries in poetry_requirements.groups(poetry, manifests.folder).items():
            groups.setdefault(name, []).extend(entries)
    return main, extras, groups


def _extras_in_code(manifests: Manifests) -> list[str]:
    """Returns the names that setup.py seems to give its extras. A wrong guess costs only a warning from pip."""
    code = manifests.folder.text("setup.py")
    if "extras_require" not in code:
        return []
    keys = re.findall(r"""["']([\w-]{1,40})["']\s*(?::|\]\s*=)|\b(\w{1,40})=\[""", code)
    return [name for quoted, keyword in keys if _is_wanted(name := quoted or keyword)]


def _files(folder: Folder) -> list[RequirementList]:
    names = [name for name in folder.files if _REQUIREMENTS_FILE.fullmatch(name)][:MOST_INCLUDED]
    names.sort(key=lambda name: name not in _MAIN_FILES)
    lines = {name: _with_included(folder, f"-r {name}", "", set()) for name in names}
    return [RequirementList(ListKind.FILE, name, parsed(lines[name])) for name in names]


def _with_included(folder: Folder, text: str, directory: str, seen: set[str]) -> Iterator[str]:
    for line in text.splitlines():
        if not (included := re.match(r"\s*(?:-r|--requirement[ =])\s*(\S+)", line)):
            yield line
            continue
        name = posixpath.normpath(posixpath.join(directory, included[1]))
        if name not in seen and len(seen) < MOST_INCLUDED:
            seen.add(name)
            yield from _with_included(folder, folder.text(name), posixpath.dirname(name), seen)


def _pdm(manifests: Manifests) -> list[RequirementList]:
    groups = manifests.pyproject.tool.pdm.dev_dependencies.items()
    return [RequirementList(ListKind.GROUP, name, parsed(entries)) for name, entries in groups if _NAME.fullmatch(name)]


def _tox(manifests: Manifests) -> RequirementList:
    """Returns tox's `deps`, without lines for only some of its environments, such as `py38: mock`."""
    deps = manifests.tox.section("testenv").get("deps", "").replace("{toxinidir}/", "")
    return RequirementList(ListKind.OTHER, "tox", parsed(_with_included(manifests.folder, deps, "", set())))
