"""The whole configuration as one document, in the shape of the file, and how two of them differ."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.utils.crypto import salted_hmac

from policy import versions
from policy.schema import Policy
from prompts import versions as prompt_versions
from superagent.config import store
from superagent.config.secrets import unseal
from superagent.config.store import Document


def whole(stored: Document) -> Document:
    """Returns the stored settings together with the Policy and the prompts in force."""
    version = versions.latest()
    policy = version.typed if version else Policy().model_dump(mode="json")
    return stored | {"policy": policy, "prompts": prompt_versions.current().model_dump()}


def current() -> Document:
    return whole(store.current().document)


def table_at(document: Document, path: Sequence[str]) -> Document:
    for name in path:
        document = document.get(name, {})
    return document


def without(document: Document, path: Sequence[str]) -> Document:
    first, *rest = path
    if rest and first in document:
        return document | {first: without(document[first], rest)}
    return {key: value for key, value in document.items() if key != first}


def fingerprint(value: object) -> str:
    """Returns a digest that sealing the secrets anew does not change. It is keyed, so it gives no secret away."""
    text = json.dumps(dict(leaves(value)), sort_keys=True)
    return salted_hmac("superagent.ops.configuration.documents", text, algorithm="sha256").hexdigest()[:32]


def fingerprint_of_tables(document: Document, paths: Iterable[Sequence[str]]) -> str:
    return fingerprint({".".join(path): table_at(document, path) for path in paths})


def changed_keys(before: Document, after: Document) -> list[str]:
    old, new = dict(leaves(before)), dict(leaves(after))
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def leaves(value: object, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yields each value that is no table, with its full key. A secret is replaced by its keyed digest."""
    match value:
        case {"sealed": str(sealed), **rest} if not rest:
            yield key, {"secret": salted_hmac("superagent.ops.secret", unseal(sealed), algorithm="sha256").hexdigest()}
        case dict():
            for name, item in value.items():
                yield from leaves(item, f"{key}.{name}" if key else name)
        case [dict(), *_]:
            for number, item in enumerate(value):
                yield from leaves(item, f"{key}[{number}]")
        case _:
            yield key, value
