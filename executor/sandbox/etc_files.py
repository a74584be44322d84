"""What a sandbox sees of /etc: a short list, and the toolchains' settings less any credential that they hold."""

import os
import re
import stat
from functools import lru_cache
from pathlib import Path

# Patterns below /etc. Each names only what the command-line program reads: a web server's PHP has settings of its own.
SHOWN = [
    *("maven/m2*.conf", "maven/logging", "maven/toolchains.xml"),
    *("R", "chromium.d", "php/*/cli", "php/*/mods-available"),
]
# These files exist to hold passwords.
REPLACED = {"maven/settings.xml": b"<settings/>\n", "java-*/management/*.password": b""}
# These files are shown with the rest of Java's settings, and can hold a proxy's or a key store's password.
ALSO_SCREENED = ["java-*/*.properties", "java-*/management/*.properties"]

# A name that ends in a word for a credential. The short words also end harmless words, so they must stand apart.
_NAME = (
    rb"(?:pass(?:word|wd|phrase)|token|secret|credentials?|authorization|api_?key"
    rb"|(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))(?:pass|pwd?|pat|key|license|auth))"
)
# A setting with such a name and a value, or an address with a user in it.
_CREDENTIAL = re.compile(rb"(?i)" + _NAME + rb"[\"'\]]*[ \t]*(?:=|<-)[ \t]*[^\s;]|://[^/\s@]+@")
_R_FILE = "Rprofile.site"
_R_TEXT_OR_COMMENT = re.compile(rb""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*""")
# Never all of /etc: under a host that runs as root, the sandbox could read what only root may.
ETC = [
    *("ca-certificates", "pki/ca-trust", "pki/tls/certs", "ssl/certs", "ssl/openssl.cnf"),
    *("alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "java-*", "python3*"),
    *("fonts", "mime.types", "os-release", "protocols", "services", "timezone"),
]
NETWORK_ETC = ["hosts", "nsswitch.conf", "resolv.conf"]


def shown(etc: Path) -> list[Path]:
    return [path for pattern in SHOWN for path in etc.glob(pattern)]


def replacements(etc: Path) -> dict[Path, bytes]:
    """Returns what the sandbox shows in place of each file that holds a credential, or that not everyone may read."""
    replaced = {file: text for pattern, text in REPLACED.items() for file in etc.glob(pattern)}
    # A link that is itself shown shows its target. A link inside a directory leads only to what the sandbox has anyway.
    roots = shown(etc)
    inside = [file for path in roots for file in path.rglob("*")]
    inside += [file for pattern in ALSO_SCREENED for file in etc.glob(pattern)]
    for file in filter(os.path.isfile, [*roots, *(each for each in inside if not each.is_symlink())]):
        if not _is_open_to_all(file, etc):
            replaced[file] = b""
        elif (clean := _without_credentials(text := file.read_bytes(), is_r=file.name == _R_FILE)) != text:
            replaced[file] = clean
    return replaced


def _is_open_to_all(file: Path, etc: Path) -> bool:
    directories = [etc / each for each in file.relative_to(etc).parents[:-1]]
    return bool(file.stat().st_mode & stat.S_IROTH) and all(each.stat().st_mode & stat.S_IXOTH for each in directories)


@lru_cache(maxsize=512)
def _without_credentials(text: bytes, *, is_r: bool) -> bytes:
    """Drop each line with a credential. A line of R loses only its strings, or R would not start."""
    return b"".join(
        line if not _CREDENTIAL.search(line) else _R_TEXT_OR_COMMENT.sub(_in_place_of, line) if is_r else b""
        for line in text.splitlines(keepends=True)
    )


def _in_place_of(found: re.Match[bytes]) -> bytes:
    return b"" if found[0].startswith(b"#") else b'"removed"'
