"""Reading a tree's files for a few fields, whatever else is wrong with them."""

import re
from collections.abc import Callable, Iterable, Iterator
from configparser import Error as BadIni
from xml.etree.ElementTree import ParseError

from yaml import YAMLError

from executor.git.tree import Tree

BYTES_AT_ONCE = 64 << 20
_NOT_OWN = re.compile(
    r"(?i)(?:^|/)[_.]*(?:tests?|specs?|e2e|test[-_]?data|(?:test[-_]?)?fixtures?|mocks?|vendor(?:ed)?|third[-_]?party"
    r"|3rdparty|node_modules|bower_components|site-packages|venv)_*/"
)


def is_borrowed(path: str) -> bool:
    """Whether the file lies among fixtures or other people's code, to judge by its folders' names."""
    return bool(_NOT_OWN.search(path))


def texts_of(tree: Tree, paths: Iterable[str], *, most: int, largest: int) -> Iterator[tuple[str, str]]:
    """Yields the outermost of the files with their texts. One that is too large, or a link to nowhere, is empty."""
    chosen = sorted(paths, key=lambda path: (is_borrowed(path), path.count("/"), path))[:most]
    step = max(BYTES_AT_ONCE // largest, 1)
    for start in range(0, len(chosen), step):
        real = {path: tree.real_path(path) or "" for path in chosen[start : start + step]}
        texts = tree.read_all(real.values(), largest)
        yield from ((path, texts.get(target, "").replace("\r\n", "\n")) for path, target in real.items())


def parsed(text: str, load: Callable[[str], object]) -> object:
    """Returns None for a broken file."""
    try:
        return load(text)
    # Python's own parser raises MemoryError for deep nesting.
    except (ValueError, SyntaxError, RecursionError, MemoryError, LookupError, AttributeError):
        return None
    except (YAMLError, ParseError, BadIni, AssertionError):  # the last is HTMLParser's, for a stray `<![`
        return None


def value_at(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def text_at(document: object, *keys: str) -> str:
    return found if isinstance(found := value_at(document, *keys), str) else ""


def list_at(document: object, *keys: str) -> list[object]:
    return found if isinstance(found := value_at(document, *keys), list) else []


def table_at(document: object, *keys: str) -> dict[str, object]:
    return found if isinstance(found := value_at(document, *keys), dict) else {}
