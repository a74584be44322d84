"""A person's own account: the one-time link that creates the first account, and changing a password."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from panel.accounts import add_person, people_with_a_password, setup_token, someone_has_an_account
from panel.roles import Role, needs
from superagent.config import store


@login_not_required
@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, setup_token()):
        if someone_has_an_account():
            raise Http404
        return render(request, "panel/no_account.html", {"is_wrong_link": True}, status=404)
    if someone_has_an_account():
        return _link_used(request)
    form: UserCreationForm[User] = UserCreationForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "panel/setup.html", {"form": form})
    user = form.save(commit=False)
    with transaction.atomic():
        store.lock()  # so that the link, used twice at once, still makes one account
        if someone_has_an_account():
            return _link_used(request)
        add_person(user, Role.ADMIN, by=user.username)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("admin:first-run")


def _link_used(request: HttpRequest) -> HttpResponse:
    return render(request, "panel/link_used.html", status=410)


@needs(Role.VIEWER)
@never_cache
def change_password(request: HttpRequest) -> HttpResponse:
    if not (person := people_with_a_password().filter(username=request.user.get_username()).first()):
        messages.error(request, _("You sign in at a provider, so you have no password here."))
        return redirect("overview")
    form = PasswordChangeForm(person, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "panel/password.html", {"form": form}, status=400 if form.is_bound else 200)
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is changed."))
    return redirect("overview")
