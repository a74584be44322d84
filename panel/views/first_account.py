"""The one-time link that creates the first account."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from panel.accounts import add_person, setup_token, someone_has_an_account
from panel.roles import Role
from superagent.config import store


@login_not_required
@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(token, setup_token()) or someone_has_an_account():
        raise Http404
    form: UserCreationForm[User] = UserCreationForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "panel/setup.html", {"form": form})
    user = form.save(commit=False)
    with transaction.atomic():
        store.lock()  # so that the link, used twice at once, still makes one account
        if someone_has_an_account():
            raise Http404
        add_person(user, Role.ADMIN, by=user.username)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("admin:first-run")
