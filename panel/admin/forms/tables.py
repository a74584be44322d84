"""The parts of a form that hold other parts, and the choice of a part for each type in a schema."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import count
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django.utils.translation import gettext, pgettext
from pydantic import SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from panel.admin.forms import inputs
from panel.admin.forms.node import ABSENT, Node, Spot
from panel.display.labels import of_rule_named
from superagent.config.fields import MULTILINE, Table


def build(annotation: Any, spot: Spot) -> Node:
    kind, optional = plain_type(annotation)
    origin, arguments = get_origin(kind), get_args(kind)
    if _is_a(kind, Table):
        return Group(kind, spot)
    if origin is dict:
        return (FixedNames if spot.key in spot.form.rows else FreeNames)(arguments[1], spot)
    if origin in {tuple, list, set, frozenset}:
        item, _ = plain_type(arguments[0])
        if _is_a(item, Table):
            return Rows(item, spot)
        return inputs.Choices(spot, values) if (values := _values(item)) else inputs.Lines(spot)
    if values := _values(kind):
        return inputs.Choice(spot, values, optional=optional)
    if offered := spot.hint("offering"):
        stored = [spot.stored] if isinstance(spot.stored, str) and spot.stored else []
        return inputs.Choice(spot, sorted({*offered, *stored}), optional=True)
    if section := spot.hint("names_in"):
        return inputs.Choice(spot, sorted(spot.form.document.get(section, {})), optional=not spot.info.is_required())
    if kind in {int, float}:
        return inputs.Number(spot, whole=kind is int)
    simple = {SecretStr: inputs.Secret, bool: inputs.Switch}
    node: Node = simple.get(kind, inputs.Text)(spot)
    return node


@dataclass(frozen=True)
class Section:
    heading: str
    nodes: list[Node]

    @property
    def is_used(self) -> bool:
        return any(node.has_errors or node.value is not ABSENT for node in self.nodes)


class Group(Node):
    """A table with a schema."""

    template = "admin/fields/group.html"

    def __init__(self, schema: type[Table], spot: Spot) -> None:
        super().__init__(spot)
        spots = {name: spot.below(name, title_of_field(name, info), info) for name, info in schema.model_fields.items()}
        self.fields = {name: build(at.info.annotation, at) for name, at in spots.items() if not at.hint("computed")}
        self._sections = schema.form_sections.items()
        self.is_override, self.is_stored = spot.hint("override"), spot.stored is not ABSENT and bool(spot.stored)
        self.removed = bool(self.is_override and spot.posted(":remove"))

    @property
    def children(self) -> list[Node]:  # type: ignore[override]
        """The table's fields, with the required fields first."""
        return sorted(self.fields.values(), key=lambda node: not node.spot.info.is_required())

    @property
    def sections(self) -> list[Section]:
        headed = [Section(gettext(title), [self.fields[name] for name in names]) for title, names in self._sections]
        others = [child for child in self.children if not any(child in section.nodes for section in headed)]
        return [Section("", others), *headed]

    @property
    def value(self) -> Any:
        return ABSENT if self.removed else _table(self.fields, self.spot)

    @property
    def is_open(self) -> bool:
        return self.has_errors or self.removed or self.value not in (ABSENT, {})


class FixedNames(Node):
    """A table whose names the page gives. If every row holds only choices, the table is shown as a grid."""

    def __init__(self, annotation: Any, spot: Spot) -> None:
        super().__init__(spot)
        info = FieldInfo(json_schema_extra=spot.info.json_schema_extra)
        labels = spot.form.rows[spot.key]
        self.fields = {name: build(annotation, spot.below(name, label, info)) for name, label in labels.items()}
        self.children = list(self.fields.values())
        cells = [cell for row in self.children for cell in row.children]
        is_grid = cells and all(isinstance(cell, inputs.Choice) for cell in cells)
        self.template = "admin/fields/grid.html" if is_grid else "admin/fields/fixed.html"

    @property
    def value(self) -> Any:
        return _table(self.fields, self.spot)


class Row(Node):
    """One entry of a list or of a table of names. The last row is blank, for adding an entry."""

    template = "admin/fields/row.html"

    def __init__(self, spot: Spot, content: Node, *, is_new: bool, naming: str | None = None) -> None:
        super().__init__(spot)
        self.content, self.children, self.is_new, self.naming = content, [content], is_new, naming
        self.removed = bool(spot.posted(":drop"))

    @property
    def value(self) -> Any:
        value = self.content.value
        is_blank = self.is_new and not self.naming and (value is ABSENT or not _says_something(value))
        return ABSENT if self.removed or is_blank else {} if value is ABSENT else value

    @property
    def showing(self) -> dict[str, Any]:
        return {} if self.value is ABSENT else {self.key: self.naming or "", **self.content.showing}

    @property
    def title(self) -> str:
        return self.naming or of_rule_named(self._text_of("name")) or self._text_of("id")

    @property
    def gist(self) -> str:
        """The longest text in the row besides its title, which is shown while the row is folded."""
        nodes = self.content.children or [self.content]
        texts = [node.shown for node in nodes if isinstance(node, inputs.Text | inputs.Choice)]
        return max((text for text in texts if text != self.title), key=len, default="")

    @property
    def is_off(self) -> bool:
        return self._text_of("enabled") == "false"

    @property
    def is_edited(self) -> bool:
        return self.spot.form.data is not None and self.value != self.spot.stored

    def _text_of(self, name: str) -> str:
        return str(self.content.showing.get(f"{self.key}.{name}", ""))

    @property
    def is_used(self) -> bool:
        return self.spot.form.data is not None and self.value is not ABSENT


class Rows(Node):
    """A list of tables."""

    template = "admin/fields/rows.html"

    def __init__(self, schema: type[Table], spot: Spot) -> None:
        super().__init__(spot)
        required = spot.info.is_required()
        self.default = [] if required else to_jsonable_python(spot.info.get_default(call_default_factory=True))
        stored = self.default if spot.stored is ABSENT else spot.stored
        self.children = rows = list[Row]()
        for slot, is_new in _slots(spot, len(stored)):
            kept = sum(row.value is not ABSENT for row in rows)
            name = f"{spot.name}[{slot}]"
            at = Spot(spot.form, f"{spot.key}[{kept}]", name, stored=stored[slot] if slot < len(stored) else ABSENT)
            if at.posted(":drop"):
                at = replace(at, key=f"{name}:dropped")
            row = Row(at, Group(schema, at), is_new=is_new)
            if row.value is ABSENT and not row.removed:
                at = replace(at, key=f"{name}:new")
                row = Row(at, Group(schema, at), is_new=is_new)
            rows.append(row)

    @property
    def value(self) -> Any:
        items = [row.value for row in self.children if row.value is not ABSENT]
        return ABSENT if items == self.default and self.spot.stored is ABSENT else items


class FreeNames(Node):
    """A table whose names the person chooses."""

    template = "admin/fields/rows.html"

    def __init__(self, annotation: Any, spot: Spot) -> None:
        super().__init__(spot)
        stored = {} if spot.stored is ABSENT else spot.stored
        names = sorted(stored)
        self.children = self.rows = list[Row]()
        for slot, is_new in _slots(spot, len(names)):
            at = Spot(spot.form, "", f"{spot.name}[{slot}]", pgettext("of a name", "Value"))
            name = at.posted(":name").strip() if spot.form.data is not None else "" if is_new else names[slot]
            key = f"{spot.key}.{name}" if name and not at.posted(":drop") else f"{at.name}:unused"
            at = replace(at, key=key, stored=ABSENT if is_new else stored.get(name, ABSENT))
            self.rows.append(Row(at, _named_value(annotation, at), is_new=is_new, naming=name))

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """Yields a key and a message for each mistake that a file cannot make, and so the schema does not catch."""
        used = [row for row in self.rows if row.is_used]
        for number, row in enumerate(used):
            if not row.naming:
                yield row.key, gettext("Give it a name.")
            elif row.naming in [other.naming for other in used[:number]]:
                yield row.key, gettext("This name is already in the list.")
            elif row.content.value is ABSENT:
                yield row.key, gettext("Give it a value.")

    @property
    def value(self) -> Any:
        table = {row.naming: row.value for row in self.rows if row.value is not ABSENT}
        return table if table or self.spot.stored == {} else ABSENT


def _named_value(annotation: Any, spot: Spot) -> Node:
    # A one-line input drops the line breaks of whatever is pasted into it, such as a key.
    of_lines = replace(spot, info=FieldInfo(json_schema_extra=MULTILINE))
    if (kind := plain_type(annotation)[0]) is SecretStr:
        return inputs.Secret(of_lines, removable=False)
    return inputs.NamedText(of_lines) if kind is str else build(annotation, spot)


def _slots(spot: Spot, stored: int) -> Iterator[tuple[int, bool]]:
    """Yields each row's number, and whether the row is new. A posted form has the rows that it was sent with."""
    if (data := spot.form.data) is None:
        yield from ((slot, slot == stored) for slot in range(stored + 1))
        return
    for slot in count():
        if not (state := data.get(f"{spot.name}[{slot}]:row")):
            return
        yield slot, state == "new"


def _table(fields: dict[str, Node], spot: Spot) -> Any:
    values = {name: node.value for name, node in fields.items()}
    table = {name: value for name, value in values.items() if value is not ABSENT}
    return table if table or spot.stored is not ABSENT else ABSENT


def _says_something(value: object) -> bool:
    return any(map(_says_something, value.values())) if isinstance(value, dict) else bool(value)


def title_of_field(name: str, info: FieldInfo) -> str:
    return gettext(info.title) if info.title else name.replace("_", " ").capitalize()


def plain_type(annotation: Any) -> tuple[Any, bool]:
    """Returns the type without its annotations, and whether the value may be None."""
    if get_origin(annotation) is Annotated:
        return plain_type(get_args(annotation)[0])
    if get_origin(annotation) in {Union, UnionType}:
        members = [member for member in get_args(annotation) if member is not NoneType]
        return plain_type(members[0])[0] if len(members) == 1 else str, NoneType in get_args(annotation)
    return annotation, False


def _is_a(kind: Any, base: type) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)


def _values(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return [str(value) for value in get_args(kind)]
    return [str(member.value) for member in kind] if _is_a(kind, Enum) else []
