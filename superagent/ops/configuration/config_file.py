"""Reading the configuration file."""

import sys
import tomllib
from contextlib import nullcontext
from pathlib import Path

from superagent.config.request_body import MEGABYTE
from superagent.config.store import Document

LARGEST_FILE = MEGABYTE
STANDARD_INPUT = Path("-")


class BadConfiguration(Exception):
    """A configuration was refused. Each line of the message names a key, or the file, and what is wrong."""


class BadKeys(BadConfiguration):
    def __init__(self, errors: list[tuple[str, str]]) -> None:
        super().__init__("\n".join(f"{key}: {cause}" for key, cause in errors))
        self.errors = errors


def read(path: Path) -> Document:
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise BadConfiguration(f"{path}: is larger than the limit of 1 MB")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise BadConfiguration(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise BadConfiguration(f"{path}: is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadConfiguration(f"{path}: is not valid TOML: {error}") from error
