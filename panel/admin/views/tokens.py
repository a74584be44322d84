"""The page that lists, creates and revokes API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from panel import accounts
from panel.roles import Role, role_of
from superagent.config.text import storable


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What it is for. Its actions go by this name."))
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=[(role.value, role.label) for role in accounts.TOKEN_ACCOUNTS],
        coerce=lambda value: Role(int(value)),
        help_text=_("A viewer's token only reads."),
    )


def tokens(request: HttpRequest) -> HttpResponse:
    form, made = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        # The token is shown in this response: a redirect would need it stored somewhere meanwhile.
        made = accounts.create_token(**form.cleaned_data, by=request.user.get_username())
        form = TokenForm()
    listed = [
        (token, token.user.username.partition(":")[2] or token.user.username, role_of(token.user))
        for token in AuthToken.objects.select_related("user").order_by("-created")
    ]
    context = {"tokens": listed, "form": form, "made": made}
    return render(request, "admin/tokens.html", context, status=400 if form.is_bound else 200)


@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    accounts.revoke_token(storable(request.POST.get("digest", "")), by=request.user.get_username())
    messages.success(request, _("The token no longer works."))
    return redirect("admin:tokens")
