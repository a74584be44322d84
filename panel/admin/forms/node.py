"""`Node`, the base of every part of a form, and `Spot`, which says where in the form a part is."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from django.http import QueryDict
from django.utils.translation import gettext
from pydantic.fields import FieldInfo

from panel.admin.forms.wording import for_a_form
from superagent.config.store import Document

# The value of a key that is left out, and so follows its default.
ABSENT: Any = object()


@dataclass(frozen=True)
class FormState:
    document: Document  # the whole configuration
    data: QueryDict | None  # None until it is posted
    # For each table whose names the person does not choose, by the table's key: its names, each with a label.
    rows: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Spot:
    """One place in a form: its key in the configuration, its input's name, and what is stored there."""

    form: FormState
    key: str  # the key in the configuration, which is the part's anchor and tells where errors go
    name: str  # the input's name, which differs from the key where a row has moved or was just named
    label: str = ""
    stored: Any = ABSENT
    info: FieldInfo = field(default_factory=FieldInfo)

    def below(self, name: str, label: str, info: FieldInfo | None = None) -> Self:
        stored = self.stored.get(name, ABSENT) if isinstance(self.stored, dict) else ABSENT
        key, inner = f"{self.key}.{name}", f"{self.name}.{name}"
        return replace(self, key=key, name=inner, label=label, stored=stored, info=info or FieldInfo())

    def hint(self, name: str) -> Any:
        extra = self.info.json_schema_extra
        return extra.get(name) if isinstance(extra, dict) else None

    def posted(self, suffix: str = "") -> str:
        return re.sub(r"\r\n?", "\n", self.form.data.get(self.name + suffix, "")) if self.form.data else ""


class Node:
    template = ""
    children: Sequence["Node"] = ()

    def __init__(self, spot: Spot) -> None:
        self.spot = spot
        self.key, self.name, self.label = spot.key, spot.name, spot.label
        self.help = gettext(spot.info.description) if spot.info.description else ""
        self.errors: list[str] = []

    @property
    def value(self) -> Any:
        """The value that the configuration file would have for this part, or ABSENT."""
        raise NotImplementedError

    @property
    def showing(self) -> dict[str, Any]:
        """The text in this part's inputs by key, with defaults and without secrets."""
        return {key: value for child in self.children for key, value in child.showing.items()}

    @property
    def has_errors(self) -> bool:
        return any(node.errors for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def part_for(self, key: str) -> "Node | None":
        """Returns the innermost part that the key lies in."""
        around = [node for node in self.walk() if key == node.key or key.startswith((f"{node.key}.", f"{node.key}["))]
        return max(reversed(around), key=lambda node: len(node.key), default=None)

    def reworded(self, cause: str) -> str:
        return for_a_form(cause)

    def add_error(self, cause: str) -> None:
        is_predicate = cause.startswith(("is ", "must ", "needs ", "names "))
        self.errors.append(f"This {cause}" if is_predicate else cause[:1].upper() + cause[1:])
