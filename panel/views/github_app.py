"""Connecting GitHub: make an App and install it, and choose the repositories of an App or a token."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from csp.decorators import csp_update
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from panel.display.stored_text import worded
from panel.roles import Role, needs
from policy import versions
from sources.github.settings import AccountSettings, account_named, checked_repository
from sources.github.setup import manifest, repository_offers
from sources.github.setup.repository_offers import Offer
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.core.ports.failures import OutsideError
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration
from superagent.ops.setup import first_run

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
    repositories = forms.MultipleChoiceField(required=False)
    typed = forms.CharField(required=False, max_length=200, label=_("Repository"))
    writers = forms.BooleanField(required=False, initial=True, label=_("Everyone with write access may start work"))

    def __init__(self, data: QueryDict | None, offers: Sequence[Offer], account: AccountSettings) -> None:
        """An App reaches only what it is installed on, but a token may reach more than GitHub lists."""
        self._account = account
        self.offers = [each for each in offers if not each.is_connected]
        self._known = {each.repository.lower(): each for each in offers}
        is_obvious = len(offers) == 1 and not offers[0].source
        super().__init__(data, initial={"repositories": [offers[0].repository] if is_obvious else []})
        # What is connected is not shown, but stays a choice, as a second click sends it again.
        choices = [(each.repository, each.repository) for each in offers]
        self.fields["repositories"].choices = choices  # type: ignore[attr-defined]
        if account.app_id:
            del self.fields["typed"]

    @property
    def chosen(self) -> dict[str, int | None]:
        """The repositories, each with its id."""
        ticked = [self._known[name.lower()] for name in self.cleaned_data["repositories"]]
        return {each.repository: each.id for each in filter(None, [*ticked, self.cleaned_data.get("typed")])}

    def clean_typed(self) -> Offer | None:
        """A Source is never deleted, so none is made for a name that GitHub does not know."""
        if not (typed := self.cleaned_data["typed"]):
            return None
        try:
            name = checked_repository(typed)
        except ValueError as error:
            raise forms.ValidationError(_("Write it as OWNER/NAME, like acme/widgets.")) from error
        try:
            return self._known.get(name.lower()) or repository_offers.look_up(self._account, name)
        except OutsideError as error:
            why = {"name": name, "why": worded(fit_to_store(Cause(error)))}
            raise forms.ValidationError(_("%(name)s could not be read with this account. %(why)s") % why) from error

    def clean(self) -> dict[str, Any]:
        if not (self.errors or self.chosen):
            raise forms.ValidationError(_("Choose at least one repository."))
        return self.cleaned_data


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
        return render(request, "panel/github_app.html", {"failure": fit_to_store(Cause(error))}, status=502)
    del request.session[PENDING]
    return redirect("github-app-sources", registration.account)


@needs(Role.ADMIN)
@never_cache
def sources(request: HttpRequest, account: str) -> HttpResponse:
    if not (found := account_named(account)):
        raise Http404
    context: dict[str, object] = {"account": account, "is_app": bool(found.app_id)}
    offers: list[Offer] = []
    try:
        if found.app_id:
            context["poll_seconds"] = 0 if found.webhook_secret.get_secret_value() else found.poll_seconds
            context["install"] = manifest.install_address(found)
        offers = repository_offers.offers(found)
    except OutsideError as error:
        context["failure"] = fit_to_store(Cause(error))
    form = SourcesForm(request.POST if request.method == "POST" else None, offers, found)
    if form.is_valid():
        try:
            return _connect(request, found, form)
        except BadConfiguration as error:
            form.add_error(None, _("Nothing was connected: %(why)s") % {"why": error})
    return render(request, "panel/github_sources.html", context | {"form": form, "is_installed": bool(offers)})


def _connect(request: HttpRequest, account: AccountSettings, form: SourcesForm) -> HttpResponse:
    is_first_run = "step" in request.GET or first_run.is_offered()
    with transaction.atomic():
        store.lock()  # so that a second click finds the first one's Sources
        tables = repository_offers.tables_for(account, form.chosen, allow_writers=form.cleaned_data["writers"])
        config_change.apply(tables, author=request.user.get_username())
        if is_first_run:
            first_run.try_new_repositories("github")
    policy = versions.current().policy
    if not all(lists.allowed or lists.sync for lists in map(policy.of, tables["sources"])):
        messages.warning(request, _("Connected. Nobody can start work until you add people to the Policy."))
    elif account.login and not is_first_run:
        messages.success(request, _("Connected. Mention @%(login)s on an issue.") % {"login": account.login})
    else:
        messages.success(request, _("Connected."))
    return redirect("admin:first-run" if is_first_run else "admin:sources")
