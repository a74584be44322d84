"""Who may do what. A view that says nothing may be read by a viewer, and used to change things by an operator.

Everything under /admin/ is for admins. `@needs(Role.X)` sets another role for one view, whatever the method.
Templates have `can_operate` and `can_administer`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

V = TypeVar("V", bound=Callable[..., object])

SAFE_METHODS = {"GET", "HEAD", "OPTIONS"}


class Role(models.IntegerChoices):
    VIEWER = 1, _("Viewer")
    OPERATOR = 2, _("Operator")
    ADMIN = 3, pgettext_lazy("role", "Admin")

    @property
    def flags(self) -> dict[str, bool]:
        """The role as fields of Django's user, so that `createsuperuser` makes an admin and a bare account a viewer."""
        return {"is_staff": self >= Role.OPERATOR, "is_superuser": self is Role.ADMIN}


def role_of(account: Any) -> Role:
    return Role.ADMIN if account.is_superuser else Role.OPERATOR if account.is_staff else Role.VIEWER


def needs(role: Role) -> Callable[[V], V]:
    def mark(view: V) -> V:
        vars(view)["needs_role"] = role
        return view

    return mark


def role_needed(request: HttpRequest, view: object) -> Role:
    usual = Role.VIEWER if request.method in SAFE_METHODS else Role.OPERATOR
    return getattr(view, "needs_role", Role.ADMIN if request.path_info.startswith("/admin/") else usual)


def flags(request: HttpRequest) -> dict[str, bool]:
    """The context processor for `can_operate` and `can_administer`, which only hide buttons. The middleware refuses."""
    role = role_of(request.user) if hasattr(request, "user") else Role.VIEWER
    return {"can_operate": role >= Role.OPERATOR, "can_administer": role is Role.ADMIN}
