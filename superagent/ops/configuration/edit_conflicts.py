"""Refusing to save a table that someone else changed after the form was loaded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from superagent.config.store import Document
from superagent.ops.configuration.documents import fingerprint, table_at


class EditConflict(Exception):
    """The table was changed after it was read."""


@dataclass(frozen=True)
class EditBasis:
    """One table, as it was when a person began to edit it. Changes to other tables leave it fresh."""

    path: tuple[str, ...]
    fingerprint: str

    @classmethod
    def of(cls, document: Document, path: Sequence[str]) -> Self:
        return cls(tuple(path), fingerprint(table_at(document, path)))

    def require_fresh(self, document: Document) -> None:
        if self != self.of(document, self.path):
            raise EditConflict
