"""The admin's routes. No page of the admin is ever cached."""

from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache

from panel.admin.views import audit, first_run, history, people, prompts, sign_in, sources, tables, tokens
from panel.admin.views.history import VERSIONED


def _page(route: str, view: Callable[..., Any], name: str, **arguments: str) -> URLPattern:
    return path(route, never_cache(view), arguments, name)


app_name = "admin"
urlpatterns = [
    _page("", first_run.index, "index"),
    _page("setting/<path:key>/", tables.setting, "setting"),
    _page("policy/", tables.policy, "policy"),
    _page("models/", tables.models, "models"),
    _page("execution/", tables.plain_table, "execution", section="execution"),
    _page("registries/", tables.plain_table, "registries", section="registries"),
    _page("prompts/", prompts.prompts, "prompts"),
    _page("prompts/defaults/<slug:part>/", prompts.choose_default, "settle-default"),
    *(_page(f"{name}/history/", history.history, f"{name}-history", table=name) for name in VERSIONED),
    *(_page(f"{name}/history/<int:number>/", history.version, f"{name}-version", table=name) for name in VERSIONED),
    _page("sources/", sources.sources, "sources"),
    _page("sources/<name>/", sources.source, "source"),
    _page("sources/new/<slug:kind>/", sources.new_source, "new-source"),
    _page("sources/new-account/<slug:kind>/", sources.new_account, "new-account"),
    _page("sources/accounts/<slug:kind>/<name>/", sources.account, "account"),
    _page("sources/accounts/<slug:kind>/<name>/remove/", sources.remove_account, "remove-account"),
    _page("people/", people.people, "people"),
    _page("people/<int:pk>/", people.person, "person"),
    _page("sign-in/", sign_in.providers, "providers"),
    _page("sign-in/new/<slug:kind>/", sign_in.new_provider, "new-provider"),
    _page("sign-in/providers/<name>/", sign_in.provider, "provider"),
    _page("sign-in/providers/<name>/remove/", sign_in.remove_provider, "remove-provider"),
    _page("tokens/", tokens.tokens, "tokens"),
    _page("tokens/revoke/", tokens.revoke, "revoke-token"),
    _page("audit/", audit.audit, "audit"),
    _page("first-run/", first_run.checklist, "first-run"),
    _page("first-run/test/<slug:name>/", first_run.probe, "probe"),
    _page("first-run/try-tests/", first_run.try_tests, "try-tests"),
    _page("first-run/end/", first_run.end, "end-first-run"),
]
