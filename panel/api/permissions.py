from typing import Any

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from panel.roles import role_needed, role_of


class ByRole(IsAuthenticated):
    message = "This token may only read. Use an operator's token."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and role_of(request.user) >= role_needed(request, view)
