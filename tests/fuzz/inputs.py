"""Making a target's arguments from the fuzzer's bytes."""

import json
from contextlib import suppress
from copy import deepcopy

from executor.git.tree import Tree
from superagent.config.text import storable

SEPARATOR = "¦"


def text_of(data):
    return storable(data.decode(errors="replace"))


def parts_of(data, count):
    return [*text_of(data).split(SEPARATOR, count - 1), *[""] * count][:count]


def varied(document, data):
    """Returns a copy of the document with changes such as `key=value¦key=value`. A value is JSON, or else a text."""
    document = deepcopy(document)
    for change in text_of(data).split(SEPARATOR)[:20]:
        name, _, value = change.partition("=")
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
        places = list(_places(document))
        table, key = next((place for place in places if place[1] == name), places[sum(name.encode()) % len(places)])
        table[key] = value
    return document


def keys_in(document):
    """Returns a seed for each key, so that the fuzzer knows them all."""
    return [f"{key}=null" for key in dict.fromkeys(key for _, key in _places(document)) if isinstance(key, str)]


def _places(value, depth=8):
    if depth and isinstance(value, dict | list):
        for key in list(value if isinstance(value, dict) else range(len(value)))[:50]:
            yield value, key
            yield from _places(value[key], depth - 1)


class TreeInMemory(Tree):
    """A commit with these files and no git behind it."""

    def __init__(self, texts):
        self.commit, self._texts = "0" * 40, texts
        self._entries = [("100644", "0" * 40, path) for path in texts]

    def read(self, path):
        return self._texts.get(path)

    def read_all(self, paths, largest=0):
        return {path: self._texts[path] for path in paths if path in self._texts}
