"""The pages that say who can sign in, and in which role."""

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from panel import accounts
from panel.roles import Role, role_of
from panel.sign_in.admission import Rules
from panel.submissions import unsent
from superagent.core.declined import Declined

ROLES = _("A viewer reads. An operator also asks, answers, stops and retries. An admin also configures.")


def role_field(*, optional: bool = False) -> forms.Field:
    blank = [("", _("As the provider's settings say"))] if optional else []
    return forms.TypedChoiceField(
        label=_("Role"),
        choices=[*blank, *Role.choices],
        coerce=lambda value: Role(int(value)),
        required=not optional,
        empty_value=None,
        help_text=ROLES,
    )


class PersonForm(UserCreationForm):  # type: ignore[type-arg]
    role = role_field()


class AccessForm(forms.Form):
    role = role_field()
    active = forms.BooleanField(label=_("Can sign in"), required=False)


def people(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST if request.method == "POST" else None, initial=unsent.take_initial(request))
    form.fields["username"].widget.attrs.update(autofocus=False, autocomplete="off")
    form.fields["username"].help_text = ""
    _shorten_help(form, "password")
    if form.is_valid():
        try:
            accounts.add_person(form.save(commit=False), form.cleaned_data["role"], by=request.user.get_username())
        except Declined as why:
            form.add_error("username", str(why))
        else:
            messages.success(request, _("Added. Give them the password; they can change it in their menu."))
            return redirect("admin:people")
    rules = Rules()
    listed = [
        (each, rules.role_of(identity) if (identity := accounts.identity_of(each)) else role_of(each))
        for each in accounts.people().order_by("-is_active", "username")
    ]
    return render(request, "admin/people.html", {"people": listed, "form": form}, status=400 if form.is_bound else 200)


def person(request: HttpRequest, pk: int) -> HttpResponse:
    found, by = get_object_or_404(accounts.people(), pk=pk), request.user.get_username()
    identity = accounts.identity_of(found)
    sets_password = "new_password1" in request.POST
    if identity and sets_password:
        raise Http404
    initial: dict[str, object]
    initial = {"role": identity.given_role if identity else role_of(found).value, "active": found.is_active}
    if "role" in (typed := unsent.take_initial(request)):
        initial = {"role": typed["role"], "active": "active" in typed}
    access = AccessForm(request.POST if request.method == "POST" and not sets_password else None, initial=initial)
    access.fields["role"] = role_field(optional=bool(identity))
    password: SetPasswordForm[User] = SetPasswordForm(found, request.POST if sets_password else None)
    _shorten_help(password, "new_password")
    if password.is_valid():
        accounts.set_password(found, password.cleaned_data["new_password1"], by=by)
        if found == request.user:
            update_session_auth_hash(request, found)
        messages.success(request, _("The password is set."))
        return redirect("admin:people")
    if access.is_valid():
        role = access.cleaned_data["role"]
        try:
            accounts.set_access(pk, role, active=access.cleaned_data["active"], by=by)
        except Declined as why:
            access.add_error("role", str(why))
        else:
            messages.success(request, _("Saved. It is in force now."))
            return redirect("overview" if found == request.user and role is not Role.ADMIN else "admin:people")
    context = {"person": found, "identity": identity, "access": access, "password": password}
    return render(request, "admin/person.html", context, status=400 if request.method == "POST" else 200)


def _shorten_help(form: forms.BaseForm, name: str) -> None:
    form.fields[f"{name}1"].help_text = _("At least 8 characters, and not a common one.")
    form.fields[f"{name}2"].help_text = ""
