"""Changing one's own password."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from panel.accounts import people
from panel.roles import Role, needs


@needs(Role.VIEWER)
@never_cache
def change(request: HttpRequest) -> HttpResponse:
    person = people().get(username=request.user.get_username())
    form = PasswordChangeForm(person, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "panel/password.html", {"form": form}, status=400 if form.is_bound else 200)
    update_session_auth_hash(request, form.save())
    messages.success(request, _("Your password is changed."))
    return redirect("overview")
