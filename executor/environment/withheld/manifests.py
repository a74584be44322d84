"""Finding the packages that a tree publishes, in all of its manifests."""

import ast
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from xml.etree import ElementTree

from executor.environment.detection.detection_state import load_toml
from executor.environment.detection.node.manifests import load_yaml
from executor.environment.detection.python.manifests import load_ini
from executor.environment.withheld.documents import is_borrowed, list_at, parsed, text_at, texts_of, value_at
from executor.environment.withheld.packages import LONGEST_NAME, Package
from executor.git.tree import Tree
from executor.setup_plan import Ecosystem

MOST_MANIFESTS = 10_000
LARGEST_MANIFEST = 512 << 10
MOST_MEMBER_PATTERNS = 500

_NAME = re.compile(r"[\w@:][\w@./:~+-]*", re.ASCII)
_LIKELY_NAME = re.compile(r"""(?i)\b(?:name["']?[ \t]{0,20}[=:][ \t]{0,20}["']?|artifactId>)([\w@][\w@./-]{0,200})""")
_EXAMPLE = re.compile(r"(?i)(?:^|/)_*(?:examples?|samples?|demos?)/")
_PROPERTY = re.compile(r"\$\{([\w.-]{1,100})\}")


@dataclass
class Declared:
    """What one manifest says."""

    name: str = ""
    version: str = ""
    is_package: bool = True  # whether there should be a name
    members: Sequence[object] = ()  # patterns of a workspace's directories
    needs: list[Package] = field(default_factory=list)  # the exact releases that a POM builds with


@dataclass(frozen=True)
class Published:
    packages: frozenset[Package]  # each with the version that the tree gives it, if that can be read
    needs: frozenset[Package]


def published_by(tree: Tree, repository_names: Sequence[str]) -> Published:
    """Returns the tree's packages. Where a manifest's name cannot be read, the likely names stand in for it."""
    paths = (path for path in tree.files if posixpath.basename(path) in READERS)
    projects: dict[tuple[str, Ecosystem], list[tuple[Declared, list[str]]]] = defaultdict(list)
    for path, text in texts_of(tree, paths, most=MOST_MANIFESTS, largest=LARGEST_MANIFEST):
        ecosystem, read = READERS[posixpath.basename(path)]
        declared = found if text and isinstance(found := parsed(text, read), Declared) else None
        likely = [] if declared else _LIKELY_NAME.findall(text)[:1]
        projects[posixpath.dirname(path), ecosystem].append((declared or Declared(), likely))

    packages, needs, members, doubtful = set[Package](), set[Package](), list[str](), list[Package]()
    for (directory, ecosystem), manifests in projects.items():
        named = {
            Package.named(ecosystem, each.name, each.version) for each, _ in manifests if _NAME.fullmatch(each.name)
        }
        if _is_aside(directory) and not _is_member(directory, members):
            # A package such as widgets-test may well live in a folder called test, though not further down.
            doubtful += [] if _is_aside(posixpath.dirname(directory)) else named
            continue
        if not named and any(each.is_package for each, _ in manifests):
            guesses = [*repository_names, *(name for _, likely in manifests for name in likely)]
            guesses += [posixpath.basename(directory)] if ecosystem == "python" else []
            named = {Package.named(ecosystem, f":{each}" if ecosystem == "maven" else each) for each in guesses if each}
        packages |= named
        for each, _ in manifests:
            needs.update(each.needs)
            members += _patterns(directory, each.members)
    stems = {(each.ecosystem, _stem(each.name)) for each in packages}
    packages |= {each for each in doubtful if any((each.ecosystem, start) in stems for start in _starts(each.name))}
    return Published(frozenset(packages), frozenset(needs))


def _is_aside(directory: str) -> bool:
    return is_borrowed(f"{directory}/") or bool(_EXAMPLE.search(f"{directory}/"))


def _is_member(directory: str, patterns: Sequence[str]) -> bool:
    """A star stands for one folder only, or a pattern would take in every member's fixtures."""
    depth = directory.count("/")
    return any(each.count("/") == depth and fnmatchcase(directory, each) for each in patterns[:MOST_MEMBER_PATTERNS])


def _patterns(directory: str, members: Sequence[object]) -> list[str]:
    plain = (each for each in members if isinstance(each, str) and len(each) < LONGEST_NAME)
    return [posixpath.normpath(posixpath.join(directory, each.removesuffix("/pom.xml"))) for each in plain]


def _stem(name: str) -> str:
    """Returns what a project's other packages tend to begin with: the scope, the group, or else the whole name."""
    return name.partition("/" if name.startswith("@") else ":")[0]


def _starts(name: str) -> list[str]:
    return [name[: found.start()] for found in re.finditer(r"[-_./:]", name)]


def _pyproject(text: str) -> Declared:
    document = load_toml(text)
    tools = value_at(document, "tool")
    flit = value_at(tools, "flit", "metadata")
    name = text_at(document, "project", "name") or text_at(tools, "poetry", "name")
    return Declared(
        name or text_at(flit, "dist-name") or text_at(flit, "module"),
        text_at(document, "project", "version") or text_at(tools, "poetry", "version"),
        is_package=any(value_at(document, key) is not None for key in ("project", "build-system")),
        members=list_at(tools, "uv", "workspace", "members"),
    )


def _setup_cfg(text: str) -> Declared:
    metadata = load_ini(text).get("metadata", {})
    return Declared(metadata.get("name", ""), metadata.get("version", ""), is_package=bool(metadata))


def _setup_py(text: str) -> Declared:
    """Reads the arguments of `setup` that are literals, or variables that were given one."""
    variables, arguments, is_package = dict[str, str](), dict[str | None, ast.expr](), False
    for node in ast.walk(ast.parse(text)):
        match node:
            case ast.Assign([ast.Name(name), *_], ast.Constant(str(value))):
                variables.setdefault(name, value)
            case ast.AnnAssign(ast.Name(name), _, ast.Constant(str(value))):
                variables.setdefault(name, value)
            case ast.Call(ast.Name("setup") | ast.Attribute(attr="setup"), _, keywords):
                is_package, arguments = True, {each.arg: each.value for each in keywords} | arguments
            case ast.Assign(_, ast.Call(ast.Name("dict"), _, keywords)):
                arguments = {each.arg: each.value for each in keywords} | arguments

    def literal(key: str) -> str:
        match arguments.get(key):
            case ast.Constant(str(value)):
                return value
            case ast.Name(name):
                return variables.get(name, "")
        return ""

    # A module of the project's code may be called setup.py too.
    is_package = is_package or "setuptools" in text or "distutils" in text
    return Declared(literal("name"), literal("version")) if is_package else Declared(is_package=False)


def _package_json(text: str) -> Declared:
    """A private package counts too: many are published from a copy that their build makes."""
    document = json.loads(text)
    members = list_at(document, "workspaces") or list_at(document, "workspaces", "packages")
    name = text_at(document, "publishConfig", "name") or text_at(document, "name")
    return Declared(name, text_at(document, "version"), members=members)


def _pnpm_workspace(text: str) -> Declared:
    return Declared(is_package=False, members=list_at(load_yaml(text), "packages"))


def _go_mod(text: str) -> Declared:
    found = re.search(r"""(?m)^[ \t]*+module\b[\s(]*+["`]?([\w./~-]+)""", re.sub(r"//.*", "", text))
    return Declared(found[1] if found else "")


def _cargo_toml(text: str) -> Declared:
    document = load_toml(text)
    package, members = value_at(document, "package"), list_at(document, "workspace", "members")
    return Declared(text_at(package, "name"), text_at(package, "version"), package is not None, members)


def _pom(text: str) -> Declared:
    root = ElementTree.fromstring(text.lstrip())
    properties = {each.tag.rpartition("}")[2]: each.text or "" for each in root.iterfind("{*}properties/*")}

    def field_of(element: ElementTree.Element, *paths: str) -> str:
        """Returns the first of these fields that is there, or "" if it has a property that this POM does not set."""
        given = next(filter(None, (element.findtext(path, "").strip() for path in paths)), "")[:LONGEST_NAME]
        value = _PROPERTY.sub(lambda found: properties.get(found[1], "$").strip()[:LONGEST_NAME], given)
        return "" if "$" in value else value

    group = properties["project.groupId"] = field_of(root, "{*}groupId", "{*}parent/{*}groupId")
    artifact = field_of(root, "{*}artifactId")
    needs = [
        Package.named("maven", f"{field_of(each, '{*}groupId')}:{field_of(each, '{*}artifactId')}", version)
        for each in root.iterfind(".//*[{*}artifactId]")
        if (version := field_of(each, "{*}version"))
    ]
    members = [(each.text or "").strip() for each in root.iterfind(".//{*}modules/{*}module")]
    name, version = artifact and f"{group}:{artifact}", field_of(root, "{*}version", "{*}parent/{*}version")
    return Declared(name, version, members=members, needs=needs)


READERS: dict[str, tuple[Ecosystem, Callable[[str], Declared]]] = {
    "pyproject.toml": ("python", _pyproject),
    "setup.cfg": ("python", _setup_cfg),
    "setup.py": ("python", _setup_py),
    "package.json": ("npm", _package_json),
    "pnpm-workspace.yaml": ("npm", _pnpm_workspace),
    "go.mod": ("go", _go_mod),
    "Cargo.toml": ("cargo", _cargo_toml),
    "pom.xml": ("maven", _pom),
}
