"""The files under /etc without which a system's toolchains do not start, less any credential that they hold."""

import re
import stat
from functools import lru_cache
from pathlib import Path

# Patterns below /etc. Each names only what the command-line program reads: a web server's PHP has settings of its own.
SHOWN = [
    *("maven/m2*.conf", "maven/logging", "maven/toolchains.xml"),
    *("R", "chromium.d", "php/*/cli", "php/*/mods-available"),
]
# These exist to hold passwords.
REPLACED = {"maven/settings.xml": b"<settings/>\n", "java-*/management/*.password": b""}

_WORD = rb"(?:pass(?:word|wd|phrase)?|pwd?|pat|token|secret|key|license|credentials?|auth)"
# A setting whose name ends in such a word and that has a value, or an address with a user in it.
_CREDENTIAL = re.compile(rb"(?i)(?<![a-z])(?:api)?" + _WORD + rb"[\"']?[ \t]*(?:=|<-)[ \t]*[^\s;]|://[^/\s@]+@")


def shown(etc: Path) -> list[Path]:
    return [path for pattern in SHOWN for path in etc.glob(pattern)]


def replacements(etc: Path) -> dict[Path, bytes]:
    """What the sandbox shows in place of each file that holds a credential, or that not everyone may read."""
    replaced = {file: text for pattern, text in REPLACED.items() for file in etc.glob(pattern)}
    for file in (each for path in shown(etc) for each in (path, *path.rglob("*"))):
        facts = file.lstat()
        if not stat.S_ISREG(facts.st_mode):
            continue
        if not facts.st_mode & stat.S_IROTH:
            replaced[file] = b""
        elif (clean := _without_credentials(text := file.read_bytes())) != text:
            replaced[file] = clean
    return replaced


@lru_cache(maxsize=512)
def _without_credentials(text: bytes) -> bytes:
    return b"".join(line for line in text.splitlines(keepends=True) if not _CREDENTIAL.search(line))
