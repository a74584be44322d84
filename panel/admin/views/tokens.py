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
from panel.submissions import form_key, unsent
from panel.submissions.once import answers_in_place
from superagent.config.text import storable
from superagent.core.declined import Declined


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What it is for. Its actions go by this name."))
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=[(role.value, role.label) for role in accounts.TOKEN_ACCOUNTS],
        coerce=lambda value: Role(int(value)),
        help_text=_("A viewer's token only reads."),
    )


@answers_in_place(
    _("That token was made already, and is shown only once. If you have no copy, revoke it and make another.")
)
def tokens(request: HttpRequest) -> HttpResponse:
    form, made = TokenForm(request.POST if request.method == "POST" else None, initial=unsent.take_initial(request)), ""
    if form.is_valid():
        # Without a form's key, only its name tells a repeat from a successor.
        create = accounts.create_token if form_key.FIELD in request.POST else accounts.create_first_token
        try:
            # The token is shown in this response: a redirect would need it stored somewhere meanwhile.
            made, form = create(**form.cleaned_data, by=request.user.get_username()), TokenForm()
        except Declined as why:
            form.add_error("name", str(why))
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
