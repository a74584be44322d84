"""Cutting a package's index page down to its pinned releases. The rest may hold the newest README, or tell of a fix."""

import json
from collections.abc import Collection
from html import escape
from html.parser import HTMLParser

from executor.environment.withheld.documents import list_at, parsed, table_at, text_at
from executor.environment.withheld.layouts import decoded, python_file
from executor.environment.withheld.packages import Package

# What a registry adds to a release afterwards, in words of the maintainers.
AFTERTHOUGHTS = {"yanked", "data-yanked", "deprecated", "readme"}


class _PinnedLinks(HTMLParser):
    def __init__(self, pins: Collection[Package]) -> None:
        super().__init__()
        self._pins, self.lines = pins, ["<!DOCTYPE html>"]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        kept = " ".join(f'{name}="{escape(value or "")}"' for name, value in attrs if name not in AFTERTHOUGHTS)
        file = (dict(attrs).get("href") or "").partition("#")[0].partition("?")[0].rpartition("/")[2]
        if tag == "base":
            self.lines.append(f"<base {kept}>")
        elif tag == "a" and python_file(decoded(file)) in self._pins:
            self.lines.append(f"<a {kept}>{escape(file)}</a>")


def trimmed(content: bytes, package: Package, pins: Collection[Package]) -> bytes:
    """Returns a page that is built anew from what is pinned, so one that cannot be read comes out empty."""
    text = content.decode(errors="replace")

    def is_pinned(version: str) -> bool:
        return Package.named(package.ecosystem, package.name, version) in pins

    if package.ecosystem == "cargo":
        lines = (line for line in text.split("\n") if is_pinned(text_at(parsed(line, json.loads), "vers")))
        return "".join(f"{line}\n" for line in lines).encode()
    document = parsed(text, json.loads)
    page: dict[str, object] = {"name": text_at(document, "name")}
    if package.ecosystem == "npm":
        versions = {key: _as_released(each) for key, each in table_at(document, "versions").items() if is_pinned(key)}
        page |= {"versions": versions, "dist-tags": {"latest": max(versions)} if versions else {}}
        page["time"] = {key: at for key, at in table_at(document, "time").items() if key in versions}
    elif document is not None:
        files = (each for each in list_at(document, "files") if python_file(decoded(text_at(each, "filename"))) in pins)
        page |= {"meta": {"api-version": "1.0"}, "files": [_as_released(each) for each in files]}
    else:
        links = _PinnedLinks(pins)
        parsed(text, links.feed)
        return "\n".join(links.lines).encode()
    return json.dumps(page).encode()


def _as_released(entry: object) -> dict[str, object]:
    return {key: value for key, value in table_at(entry).items() if key not in AFTERTHOUGHTS}
