"""The pages that edit Sources and their accounts, of whatever kinds are installed."""

from dataclasses import dataclass

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from panel.admin import setting_urls
from panel.admin.editor import Editor, new_table
from panel.admin.setting_names import name_of
from superagent.config import store
from superagent.config.fields import Table
from superagent.config.store import Document
from superagent.core.ports.diagnostics import diagnostics_of, title_of
from superagent.core.ports.source_kind import source_kind
from superagent.ops.configuration import config_change, documents
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.edit_conflicts import EditBasis, EditConflict


@dataclass(frozen=True)
class KindInfo:
    name: str
    title: object
    settings_schema: type[Table]
    account_schema: type[Table] | None

    @property
    def repository_picker(self) -> str:
        return diagnostics_of(self.name).repository_picker


def kinds() -> dict[str, KindInfo]:
    ports = {name: source_kind(name) for name in settings.SOURCE_KINDS}
    schemas = {name: schema for name, port in ports.items() if (schema := port.settings_schema)}
    return {name: KindInfo(name, title_of(name), each, ports[name].account_schema) for name, each in schemas.items()}


@require_safe
def sources(request: HttpRequest) -> HttpResponse:
    document, known = documents.current(), kinds()
    listed = [
        {"name": name, "kind": known[table["kind"]], "enabled": table.get("enabled", True)}
        | {"about": _about(known[table["kind"]], table)}
        for name, table in sorted(document.get("sources", {}).items())
    ]
    accounts = [(kind, name) for kind in known.values() for name in sorted(document.get(kind.name, {}))]
    return render(request, "admin/sources.html", {"sources": listed, "accounts": accounts, "kinds": known.values()})


def source(request: HttpRequest, name: str) -> HttpResponse:
    document = documents.current()
    if not (table := document.get("sources", {}).get(name)):
        raise Http404
    kind = _kind(table["kind"])
    editor = Editor(request, kind.settings_schema, document, ["sources", name], given={"kind": kind.name})
    if editor.save():
        return editor.saved()
    webhook = None if kind.account_schema else _webhook(request, kind.name, name)
    return editor.page("admin/source.html", kind=kind, name=name, webhook=webhook)


def account(request: HttpRequest, kind: str, name: str) -> HttpResponse:
    document, found = documents.current(), _kind(kind)
    if not found.account_schema or name not in document.get(kind, {}):
        raise Http404
    editor = Editor(request, found.account_schema, document, [kind, name])
    if editor.save():
        return editor.saved()
    return editor.page("admin/account.html", kind=found, name=name, webhook=_webhook(request, kind, name))


def new_source(request: HttpRequest, kind: str) -> HttpResponse:
    found = _kind(kind)
    if found.account_schema and request.method != "POST" and not documents.current().get(kind):
        return redirect(reverse("admin:new-account", args=[kind], query=request.GET))
    editor = new_table(request, found.settings_schema, "sources", given={"kind": kind})
    if editor.errors or not editor.save():
        return editor.page("admin/new.html", heading=_("New %(kind)s Source") % {"kind": found.title})
    messages.info(request, _("A new Source allows nobody. Say who may start work there."))
    return editor.saved(setting_urls.url_of(f"policy.sources.{editor.path[1]}.allowed"))


def new_account(request: HttpRequest, kind: str) -> HttpResponse:
    found = _kind(kind)
    if not found.account_schema:
        raise Http404
    editor = new_table(request, found.account_schema, kind, given={})
    if editor.errors or not editor.save():
        heading, name = _("New %(kind)s account") % {"kind": found.title}, "" if store.current().names(kind) else "main"
        return editor.page("admin/new.html", heading=heading, proposed_name=name)
    if found.repository_picker:
        return redirect(reverse(found.repository_picker, args=[editor.path[1]], query=request.GET))
    messages.success(request, _("The account is saved. Now add a Source that uses it."))
    return redirect(reverse("admin:new-source", args=[kind], query=request.GET))


@require_POST
def remove_account(request: HttpRequest, kind: str, name: str) -> HttpResponse:
    if not _kind(kind).account_schema or name not in documents.current().get(kind, {}):
        raise Http404
    try:
        basis = EditBasis((kind, name), request.POST.get("basis", ""))
        config_change.apply({}, author=request.user.get_username(), replacing=basis)
    except EditConflict:
        messages.error(request, _("Someone changed this account meanwhile, so it was not removed."))
    except BadKeys as bad:
        keys = ", ".join(name_of(key) for key, _cause in bad.errors)
        messages.error(request, _("This account is still in use, by %(keys)s.") % {"keys": keys})
    else:
        messages.success(request, _("The account is removed, with its secrets."))
        return redirect("admin:sources")
    return redirect("admin:account", kind, name)


def _kind(name: str) -> KindInfo:
    if not (kind := kinds().get(name)):
        raise Http404
    return kind


def _webhook(request: HttpRequest, kind: str, name: str) -> str:
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")) + f"/webhooks/{kind}/{name}/"


def _about(kind: KindInfo, table: Document) -> list[str]:
    """Returns the values of the required keys, which tell one Source from another."""
    required = [name for name, field in kind.settings_schema.model_fields.items() if field.is_required()]
    return [table[name] for name in required if name != "kind" and isinstance(table.get(name), str)]
