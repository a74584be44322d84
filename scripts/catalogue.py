"""Updates and compiles the Chinese catalogue, then lists its faults. With --check it changes nothing."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
WITHIN = Path("locale/zh_Hans/LC_MESSAGES/django.po")
PO = ROOT / "superagent" / WITHIN
MO = PO.with_suffix(".mo")
# %(name)s and any other percent sign, {name}, and the tags that a template's text may hold.
PLACEHOLDER = re.compile(r"%\(\w+\)[-#0-9.]*[a-z]|%%|%[sd]?|\{\w+\}|</?[a-z][^>]*>")


def merged() -> polib.POFile:
    """The catalogue with exactly the strings that are marked now. In a copy, as makemessages writes beside sources."""
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    with tempfile.TemporaryDirectory() as copy:
        for name in packages["packages"]:
            shutil.copytree(ROOT / name, Path(copy, name), ignore=shutil.ignore_patterns("__pycache__", "locale"))
        shutil.copytree(ROOT / "superagent/locale", Path(copy, "locale"))
        options = ["--locale=zh_Hans", "--extension=py,html", "--add-location=file", "--no-obsolete", "--verbosity=0"]
        environment = os.environ | {"DJANGO_SETTINGS_MODULE": ""}
        subprocess.run(
            [sys.executable, "-m", "django", "makemessages", *options], cwd=copy, env=environment, check=True
        )
        catalogue = polib.pofile(str(copy / WITHIN), wrapwidth=0)
    catalogue.metadata.pop("POT-Creation-Date", None)
    return catalogue


def faults(marked: polib.POFile, written: polib.POFile, compiled: polib.MOFile) -> Iterator[str]:
    wanted, present = _texts(marked), _texts(written)
    yield from (f"missing: {key[1]!r}" for key in wanted if key not in present)
    yield from (f"no longer used: {key[1]!r}" for key in present if key not in wanted)
    for entry in written:
        texts = _translations(entry)
        if entry.fuzzy:
            yield f"fuzzy: {entry.msgid!r}"
        elif not all(map(str.strip, texts)):
            yield f"untranslated: {entry.msgid!r}"
        elif any(_placeholders(text) != _placeholders(entry.msgid_plural or entry.msgid) for text in texts):
            yield f"placeholders differ: {entry.msgid!r}"
    if _texts(compiled) != _texts(written.translated_entries()) or compiled.metadata != written.metadata:
        yield f"stale: {MO.name}"


def _texts(entries: list[polib.POEntry] | list[polib.MOEntry]) -> dict[tuple[str, str, str], list[str]]:
    return {(each.msgctxt or "", each.msgid, each.msgid_plural): _translations(each) for each in entries}


def _translations(entry: polib.POEntry | polib.MOEntry) -> list[str]:
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def _placeholders(text: str) -> list[str]:
    return sorted(PLACEHOLDER.findall(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    only_check, marked = parser.parse_args().check, merged()
    if not only_check:
        marked.save(str(PO))
        marked.save_as_mofile(str(MO))
    if found := list(faults(marked, polib.pofile(str(PO)), polib.mofile(str(MO)))):
        sys.exit("\n".join([*found, f"Run scripts/catalogue, edit {PO.relative_to(ROOT)}, and run it again."]))


if __name__ == "__main__":
    main()
