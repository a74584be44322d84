"""The pages that edit the Policy, the models, the execution settings and the registries."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from panel.admin import setting_urls
from panel.admin.editor import Editor
from panel.display import setting_values
from policy import versions
from policy.schema import Policy
from superagent.config import store
from superagent.config.registries import Registries
from superagent.config.schema import Execution, Models, model_from_environment
from superagent.core.ports.source_kind import source_kind
from superagent.core.quality.figures import Figures, TrackRecord
from superagent.core.quality.policy_preview import Preview, preview
from superagent.core.threads import aliases
from superagent.ops.configuration import config_change, documents
from superagent.ops.health import unassessed_sources


def policy(request: HttpRequest) -> HttpResponse:
    document = documents.current()
    names = sorted(document.get("sources", {}))
    rows = {"policy.sources": {name: name for name in names}}
    for name in names:
        kind = source_kind(document["sources"][name]["kind"])
        assert kind.settings_schema
        scopes = kind.scopes(kind.settings_schema.model_validate(document["sources"][name]))
        rows[f"policy.sources.{name}.admission"] = {scope: setting_values.named(scope) for scope in scopes}
    editor = Editor(request, Policy, document, ["policy"], rows=rows)
    draft = None
    if "preview" in request.POST:
        draft = editor.submit_to(config_change.drafted_policy)
    elif editor.save():
        return editor.saved()
    version, tables = versions.latest(), editor.root.fields["sources"].children
    lists = {name: (version.policy if version else Policy()).of(name) for name in names}
    synced = [sorted(each.synced.values()) for each in lists.values()]
    named = aliases.names_by_source({name: each.allowed for name, each in lists.items()}).values()
    record = TrackRecord()
    own_figures = [_if_reviewed(record.figures(name)) for name in names]
    return editor.page(
        "admin/policy.html",
        version=version,
        sources=list(zip(tables, synced, named, own_figures, strict=True)),
        preview=draft and (preview(draft) if version else Preview(0, [], [])),
        figures=_if_reviewed(record.figures()),
        obstacles=unassessed_sources.obstacles(),
    )


def _if_reviewed(figures: list[Figures]) -> list[Figures]:
    return figures if any(each.estimate.reviewed for each in figures) else []


def models(request: HttpRequest) -> HttpResponse:
    editor = Editor(request, Models, documents.current(), ["models"])
    fallback = None if store.current().models.default.name else model_from_environment()
    return editor.saved() if editor.save() else editor.page("admin/models.html", fallback=fallback)


def plain_table(request: HttpRequest, section: str) -> HttpResponse:
    schema = Execution if section == "execution" else Registries
    editor = Editor(request, schema, documents.current(), [section])
    return editor.saved() if editor.save() else editor.page(f"admin/{section}.html")


def setting(request: HttpRequest, key: str) -> HttpResponse:
    return redirect(setting_urls.url_of(key))
