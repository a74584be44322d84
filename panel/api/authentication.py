from typing import Any

from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed


class BearerToken(TokenAuthentication):  # type: ignore[misc]
    """`Authorization: Bearer TOKEN`, with a token from `superagent token create`."""

    def authenticate_credentials(self, token: bytes) -> Any:
        # knox crashes on bytes that are not UTF-8, and PostgreSQL on NUL.
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return super().authenticate_credentials(token)


class BearerTokenScheme(KnoxTokenScheme):  # type: ignore[no-untyped-call]
    """Describes it in OpenAPI."""

    target_class = "panel.api.authentication.BearerToken"
    name = "token"
