"""The formats of registries' indexes: which addresses are their pages, and which files a page names."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from html.parser import HTMLParser
from typing import Self

from pydantic import BaseModel, ValidationError

from executor.environment.registries.location import Location, Origin
from executor.environment.registries.registry import Registry

CARGO_SETTINGS = "config.json"
_NPM_NAME = r"(?:@[\w.~-]+/)?[\w~][\w.~-]*"
_PYTHON_FILE = re.compile(r"([\w.]+)-.+\.whl|([\w.-]+)-\d[^-]*\.(?:tar\.gz|tar\.bz2|zip)", re.ASCII)
_NPM_FILES = (rf".*?/({_NPM_NAME})/-/.+\.tgz", r".*?/((?:@[\w.~-]+/)?\w[\w.~-]*?)-\d+\.\d+\.\d+[^/]*\.tgz")


class _Dist(BaseModel):
    tarball: str = ""


class _Version(BaseModel):
    dist: _Dist = _Dist()


class _Packument(BaseModel):
    versions: dict[str, _Version] = {}


class _File(BaseModel):
    url: str


class _Project(BaseModel):
    files: list[_File] = []


class _CargoSettings(BaseModel):
    dl: str


class _Anchors(HTMLParser):
    def __init__(self, page: bytes) -> None:
        super().__init__()
        self.base, self.links = "", list[str]()
        with suppress(ValueError, AssertionError):  # for a reference of thousands of digits, and a stray `<![`
            self.feed(page.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if (link := dict(attrs).get("href")) and tag == "a":
            self.links.append(link)
        elif link and tag == "base":
            self.base = self.base or link


@dataclass(frozen=True)
class IndexPage:
    """A page of an index that names files. Go and Maven have none, as their files lie under the registry."""

    registry: Registry
    name: str  # its path below the registry

    @classmethod
    def at(cls, location: Location, registry: Registry) -> Self | None:
        shapes = {"python": r"[\w.-]+/?", "npm": rf"{_NPM_NAME}(/[\w.+-]+)?", "cargo": re.escape(CARGO_SETTINGS)}
        name, shape = location.below(registry.base), shapes.get(registry.ecosystem)
        if name and shape and "?" not in location.target and re.fullmatch(shape, name):
            return None if cls.naming(location, registry) and registry.ecosystem != "cargo" else cls(registry, name)
        return None

    @classmethod
    def naming(cls, file: Location, registry: Registry) -> Self | None:
        """Returns the page that would name this file, to judge by the file's name."""
        match registry.ecosystem:
            case "python" if found := _PYTHON_FILE.fullmatch(file.file_name.removesuffix(".metadata")):
                return cls(registry, re.sub(r"[-_.]+", "-", found[1] or found[2]).lower() + "/")
            case "npm" if file.path.endswith(".tgz"):
                names = (re.fullmatch(shape, file.path, re.ASCII) for shape in _NPM_FILES)
                return next((cls(registry, name[1]) for name in names if name), None)
            case "cargo" if file.path.endswith((".crate", "/download")):
                return cls(registry, CARGO_SETTINGS)
        return None

    @property
    def location(self) -> Location:
        return self.registry.base.join(self.name.replace("/", "%2f") if self.name.startswith("@") else self.name)

    @property
    def accept(self) -> str:
        if self.registry.ecosystem == "python":
            return "application/vnd.pypi.simple.v1+json, text/html;q=0.5"
        return "application/vnd.npm.install-v1+json, application/json;q=0.8, */*;q=0.1"

    def may_name_more_than(self, content: bytes, origins: Iterable[Origin]) -> bool:
        """Whether the page may name files elsewhere. This quick look spares most parsing, and errs only towards yes."""
        others = [re.escape(f"{each.scheme}://{each.authority}/") for each in origins]
        base = self.registry.base
        if self.registry.ecosystem == "npm":
            known = "|".join([re.escape(str(base)), *others])
            return bool(re.search(rf'"tarball"\s*:\s*"(?!{known})'.encode(), content))
        if self.registry.ecosystem == "python" and not self.registry.credentials:
            known = "|".join(re.escape(each.authority) for each in (base.origin, *origins))
            return b"\\/" in content or bool(re.search(f"//(?!(?:{known})/)".encode(), content))
        return True

    def files(self, content: bytes, found_at: Location) -> list[Location]:
        """Returns the files in fields that only the registry writes. For Cargo, that is a template or a directory."""
        links = []
        with suppress(ValidationError):
            links = self._links(content)
        if self.registry.ecosystem == "python" and not _is_json(content):
            anchors = _Anchors(content)
            links = anchors.links
            with suppress(ValueError):
                found_at = found_at.join(anchors.base)
        files = []
        for link in filter(None, links):
            with suppress(ValueError):
                files.append(found_at.join(link))
        return files

    def for_sandbox(self, content: bytes, moved_to: Location | None) -> bytes:
        """Returns the page rewritten for a client that knows of no redirect and has no token to send."""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if self.registry.ecosystem == "cargo":
                return json.dumps({**json.loads(content), "auth-required": False}).encode()
            if self.registry.ecosystem == "python" and moved_to and _is_json(content):
                project = json.loads(content)
                project["files"] = [each | {"url": str(moved_to.join(each["url"]))} for each in project["files"]]
                return json.dumps(project).encode()
            if self.registry.ecosystem == "python" and moved_to and b"<base " not in content:
                return f'<!DOCTYPE html><base href="{escape(str(moved_to))}">'.encode() + content
        return content

    def _links(self, content: bytes) -> list[str]:
        if self.registry.ecosystem == "python":
            return [each.url for each in _Project.model_validate_json(content).files]
        if self.registry.ecosystem == "cargo":
            return [_CargoSettings.model_validate_json(content).dl]
        # One version's page is the publisher's package.json, which may have any field, but not its own `dist`.
        if re.fullmatch(_NPM_NAME, self.name):
            return [each.dist.tarball for each in _Packument.model_validate_json(content).versions.values()]
        return [_Version.model_validate_json(content).dist.tarball]


def is_account_page(name: str, registry: Registry) -> bool:
    """Whether the path is one of npm's pages about the user, which lie below the registry and may hand out tokens."""
    if registry.ecosystem != "npm" or re.fullmatch(r"-/(v1/search|npm/v1/keys|package/[^;]+/dist-tags)", name):
        return False
    return bool(re.match(r"(?i)[/\\\s]*(-|%|;|auth[/\\;](?!-/.+\.tgz$))", name))


def _is_json(content: bytes) -> bool:
    return content[:64].lstrip().startswith(b"{")
