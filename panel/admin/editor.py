"""One table of the configuration on one page: show it, save it, or say why not and keep the draft."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from panel.admin import differences
from panel.admin.forms import inputs, tables
from panel.admin.forms.node import ABSENT, FormState, Node, Spot
from panel.admin.setting_names import name_of
from panel.submissions import unsent
from superagent.config.fields import Table
from superagent.config.store import Document
from superagent.ops.configuration import config_change, documents
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.edit_conflicts import EditBasis, EditConflict
from superagent.ops.setup import probe_runs

T = TypeVar("T")


class Mistake(NamedTuple):
    node: Node | None  # None for a setting on another page
    key: str
    label: str
    cause: str


class Editor:
    def __init__(
        self,
        request: HttpRequest,
        schema: type[Table],
        document: Document,
        path: Sequence[str],
        *,
        rows: Mapping[str, Mapping[str, str]] | None = None,
        shown: Document | None = None,
        given: Document | None = None,
        prefix: str = "",
        typed: QueryDict | None = None,
    ) -> None:
        """`shown` stands in for the stored table. `given` keys are saved without being asked for.

        `prefix` names the inputs of a table that has no name yet. `typed` is the draft, if the caller has read it.
        """
        self.request, self.path, self.key = request, tuple(path), ".".join(path)
        self.is_posted = request.method == "POST"
        self._schema, self._given = schema, given or {}
        stored = documents.table_at(document, path) if shown is None else shown
        self._fresh = EditBasis.of(document, path)
        typed = _typed(request) if typed is None else typed
        self.has_draft = typed is not None
        self.basis = self._fresh if typed is None else EditBasis(self.path, typed.get("basis", ""))
        self._spot = Spot(FormState(document, None, rows or {}), self.key, prefix or self.key, stored=stored)
        self.root = self._root_for(typed)
        self.errors: list[Mistake] = []
        self.conflict: list[differences.Difference] | None = None

    @property
    def draft(self) -> Document:
        value = self.root.value
        return ({} if value is ABSENT else value) | self._given

    @property
    def forgot_secrets(self) -> bool:
        return any(isinstance(node, inputs.Secret) and node.was_typed for node in self.root.walk())

    def save(self) -> bool:
        author = self.request.user.get_username()
        return bool(self.submit_to(lambda changes, basis: config_change.apply(changes, author=author, replacing=basis)))

    def submit_to(self, operation: Callable[[Document, EditBasis], T]) -> T | None:
        """Returns the operation's result for the posted draft, or None, with any refusal noted for the page."""
        if not self.is_posted:
            return None
        named = [node for node in self.root.walk() if isinstance(node, tables.FreeNames)]
        self.refuse([each for node in named for each in node.mistakes()])
        if self.errors:
            return None
        try:
            return operation(reduce(lambda inner, name: {name: inner}, reversed(self.path), self.draft), self.basis)
        except BadKeys as bad:
            self.refuse(bad.errors)
        except EditConflict:
            self._note_conflict()
        return None

    def refuse(self, errors: Sequence[tuple[str, str]]) -> None:
        for key, given in errors:
            node = self.root.part_for(key)
            cause = (node or self.root).reworded(given)
            if node:
                node.add_error(cause)
            self.errors.append(Mistake(node, key, self._label_of(node, key), cause))

    def _label_of(self, node: Node | None, key: str) -> str:
        if not node:
            return name_of(key)
        rows = [each for each in self.root.walk() if isinstance(each, tables.Row) and node in each.walk()]
        return " › ".join(filter(None, [*(row.title for row in rows), node.label])) or _("A new entry")

    def saved(self, to: str = "") -> HttpResponse:
        messages.success(self.request, _("Saved. It is in force now."))
        probe_runs.request(step := self.request.GET.get("step", ""))
        return redirect("admin:first-run" if step in probe_runs.by_name() else to or self.request.path)

    def page(self, template: str, **context: Any) -> HttpResponse:
        status = 409 if self.conflict is not None else 400 if self.errors else 200
        return render(self.request, template, {"editor": self, **context}, status=status)

    def _note_conflict(self) -> None:
        """Show what the draft would overwrite, and base a second save on the table as it is stored at this moment."""
        changes = differences.between(self._root_for(None).showing, self.root.showing, "")
        self.conflict = [replace(change, label=name_of(change.key)) for change in changes]
        self.basis = self._fresh

    def _root_for(self, data: QueryDict | None) -> tables.Group:
        root = tables.Group(self._schema, replace(self._spot, form=replace(self._spot.form, data=data)))
        for name in self._given:
            del root.fields[name]
        return root


def _typed(request: HttpRequest) -> QueryDict | None:
    """Returns the posted form, or the one that was sent from this page after its session had ended."""
    if request.method == "POST":
        return request.POST
    return unsent.take_fields(request) or None


def new_table(request: HttpRequest, schema: type[Table], section: str, given: Document) -> Editor:
    """Returns the editor of a table in this section whose name the form asks for."""
    document, typed = documents.current(), _typed(request)
    name = typed.get("name", "").strip() if typed else ""
    editor = Editor(request, schema, document, [section, name], shown={}, given=given, prefix="new", typed=typed)
    # The edit is based on there being no such table, so that saving never replaces an existing table.
    editor.basis = EditBasis.of({}, editor.path)
    if editor.is_posted and (not name or name in document.get(section, {})):
        editor.refuse([(editor.key, _("This name is taken.") if name else _("Give it a name."))])
    return editor
