"""The sign-in page, the link that leads to a provider, and the callback to which it sends people."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import SESSION_KEY, login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from panel.accounts import someone_has_an_account
from panel.sign_in.admission import admit
from panel.submissions import origin
from superagent.core.declined import Declined
from superagent.ops.configuration import sign_in_providers
from superagent.ops.configuration.sign_in_providers import GitHubProvider, OpenIdProvider

if TYPE_CHECKING:
    from panel.sign_in.client import Client

# Only a sign-in asks the provider, so this is how long someone keeps what the provider has taken from them.
SESSION_LIFE = timedelta(hours=12)
TIME_AT_THE_PROVIDER = timedelta(hours=1)
NEXT = "page after the sign-in"


class SignInPage(LoginView):
    def get_template_names(self) -> list[str]:
        return ["panel/sign_in.html" if someone_has_an_account() else "panel/no_account.html"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        providers = [
            (name, each.label or (each.title if isinstance(each, GitHubProvider) else name))
            for name, each in sign_in_providers.enabled().items()
        ]
        return super().get_context_data(providers=providers, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        self.request.session.set_expiry(None)  # a trip to a provider may have shortened it
        return response


def callback_address(request: HttpRequest, name: str) -> str:
    path = reverse("sign-in-callback", args=[name])
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest, provider: str) -> HttpResponse:
    """A link leads here, and no form, whose redirect to the provider the content security policy would stop."""
    page = origin.local(request.GET.get("next", "")) or ""
    try:
        response = _client(provider).send_away(request, callback_address(request, provider))
    except Declined as why:
        return _refused(request, why, page)
    request.session[NEXT] = page
    if SESSION_KEY not in request.session:
        request.session.set_expiry(TIME_AT_THE_PROVIDER)
    return response


@login_not_required
@never_cache
@require_GET
def callback(request: HttpRequest, provider: str) -> HttpResponse:
    if request.user.is_authenticated and NEXT not in request.session:  # the Back button, or a second tab
        return redirect(settings.LOGIN_REDIRECT_URL)
    page = request.session.get(NEXT, "")
    try:
        client = _client(provider)
        account = admit(provider, client.provider.authority, client.receive(request))
    except Declined as why:
        return _refused(request, why, page)
    request.session.flush()  # or a session that had lost its access would be given a new life
    login(request, account, backend="panel.sign_in.backend.ProviderBackend")
    request.session.set_expiry(SESSION_LIFE)
    return HttpResponseRedirect(page or reverse(settings.LOGIN_REDIRECT_URL))


def _client(name: str) -> "Client[Any]":
    if not someone_has_an_account():
        raise Declined(_("Nobody can sign in until the first account is made, with the link in the server's log."))
    # Authlib is imported only here, so that it takes no memory where nobody signs in this way.
    match sign_in_providers.enabled().get(name):
        case GitHubProvider() as github:
            from panel.sign_in.github import GitHubClient

            return GitHubClient(name, github)
        case OpenIdProvider() as openid:
            from panel.sign_in.openid import OpenIdClient

            return OpenIdClient(name, openid)
    raise Declined(_("This way of signing in has been switched off."))


def _refused(request: HttpRequest, why: Declined, page: str) -> HttpResponse:
    messages.error(request, str(why))
    return HttpResponseRedirect(reverse("sign-in", query={"next": page} if page else None))
