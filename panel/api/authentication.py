"""Who may call the API: the bearer token, and the role that a request needs."""

from typing import Any

from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from panel.roles import role_needed, role_of


class BearerToken(TokenAuthentication):  # type: ignore[misc]
    """`Authorization: Bearer TOKEN`, with a token from `superagent token create`."""

    def authenticate_credentials(self, token: bytes) -> Any:
        # knox crashes on bytes that are not UTF-8, and PostgreSQL on NUL.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class BearerTokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    """Describes `BearerToken` in the OpenAPI file."""

    target_class = "panel.api.authentication.BearerToken"
    name = "token"


class ByRole(IsAuthenticated):
    message = "This token may only read. Use an operator's token."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and role_of(request.user) >= role_needed(request, view)
