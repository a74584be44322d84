"""Connecting GitHub in three steps: make the App, install it, choose its repositories."""

import json
import re
import secrets
from dataclasses import asdict
from functools import partial

from csp.decorators import csp_update
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from panel.roles import Role, needs
from sources.github.settings import account_named, repositories
from sources.github.setup import manifest
from superagent.config import store
from superagent.config.store import Document
from superagent.core.ports.failures import OutsideError
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration

PENDING = "github_app"


class AppForm(forms.Form):
    account = forms.RegexField(r"^[A-Za-z0-9_-]+\Z", max_length=50, initial="main", label=_("Name for this account"))
    organization = forms.RegexField(
        r"^[A-Za-z0-9_-]+\Z", max_length=100, required=False, label=_("Organization (empty for your own account)")
    )
    server = forms.RegexField(
        r"^https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?/?\Z",
        required=False,
        label=_("Enterprise Server or ghe.com (empty for github.com)"),
        error_messages={"invalid": _("Give its address alone, like https://github.example.com.")},
    )

    def clean_account(self) -> str:
        name: str = self.cleaned_data["account"]
        if account_named(name):
            raise forms.ValidationError(_("There is an account of this name already. Choose another."))
        return name

    def clean_server(self) -> str:
        return manifest.site_of(self.cleaned_data["server"] or manifest.PUBLIC)


class SourcesForm(forms.Form):
    repositories = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, label=_("Repositories"))
    writers = forms.BooleanField(required=False, initial=True, label=_("Everyone with write access may start work"))


@needs(Role.ADMIN)
@never_cache
def start(request: HttpRequest) -> HttpResponseBase:
    form = AppForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "panel/github_app.html", {"form": form})
    registration, state = manifest.Registration(**form.cleaned_data), secrets.token_urlsafe(32)
    request.session[PENDING] = {"state": state, "registration": asdict(registration)}
    home = (settings.PUBLIC_URL or request.build_absolute_uri("/")).rstrip("/")
    webhook = registration.webhook(home)
    described = registration.manifest(
        home=home,
        webhook=webhook,
        # These two lead back to the address at which this browser is signed in.
        created=request.build_absolute_uri(reverse("github-app-created")),
        installed=request.build_absolute_uri(reverse("github-app-sources", args=[registration.account])),
    )
    context = {"address": registration.address(state), "manifest": json.dumps(described), "webhook": webhook}
    page = partial(render, template_name="panel/github_app.html", context=context)
    return csp_update({"form-action": [registration.server]})(page)(request)


@needs(Role.ADMIN)
@never_cache
def created(request: HttpRequest) -> HttpResponse:
    pending = request.session.get(PENDING)
    if not pending or not constant_time_compare(request.GET.get("state", ""), pending["state"]):
        messages.error(request, _("That reply from GitHub is not for an App that you began here. Start again."))
        return redirect("github-app")
    registration = manifest.Registration(**pending["registration"])
    if account_named(registration.account):
        messages.error(request, _("Someone has made an account of this name meanwhile. Start again with another."))
        return redirect("github-app")
    try:
        table = registration.convert(request.GET.get("code", ""))
        config_change.apply({"github": {registration.account: table}}, author=request.user.get_username())
    except (OutsideError, BadConfiguration) as error:
        # The code lasts an hour, and so reloading this page may still work.
        return render(request, "panel/github_app.html", {"failure": str(error)}, status=502)
    del request.session[PENDING]
    return redirect("github-app-sources", registration.account)


@needs(Role.ADMIN)
@never_cache
def sources(request: HttpRequest, account: str) -> HttpResponse:
    if not (app := account_named(account)) or not app.app_id:
        raise Http404
    context: dict[str, object] = {"poll_seconds": 0 if app.webhook_secret.get_secret_value() else app.poll_seconds}
    try:
        context["install"] = manifest.install_address(app)
        heard = repositories()
        names = [each.full_name for each in manifest.installed_repositories(app) if each.full_name.lower() not in heard]
        form = SourcesForm(request.POST if request.method == "POST" else None)
        form.fields["repositories"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        if form.is_valid():
            config_change.apply(_tables(account, **form.cleaned_data), author=request.user.get_username())
            if form.cleaned_data["writers"]:
                messages.success(request, _("Connected. Mention @%(login)s on an issue.") % {"login": app.login})
            else:
                messages.warning(request, _("Connected. Nobody can start work until you add people to the Policy."))
            return redirect("overview")
        context["form"] = form if names else None
    except (OutsideError, BadConfiguration) as error:
        context["failure"] = str(error)
    return render(request, "panel/github_sources.html", context)


def _tables(account: str, repositories: list[str], writers: bool) -> Document:
    taken, tables = {*store.current().names("sources"), *settings.SOURCE_KINDS}, {}
    for repository in dict.fromkeys(repositories):
        name = stem = re.sub(r"[^a-z0-9_-]", "-", repository.partition("/")[2].lower())[:45]
        number = 1
        while name in taken:
            name = f"{stem}-{(number := number + 1)}"
        taken.add(name)
        tables[name] = {"kind": "github", "account": account, "repository": repository}
    return {"sources": tables, "policy": {"sources": {name: {"sync": "writers" if writers else ""} for name in tables}}}
