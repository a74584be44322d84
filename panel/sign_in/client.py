"""The trip to a provider and back, through Authlib. Whatever goes wrong on it becomes one sentence."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from joserfc.errors import JoseError
from requests import RequestException
from requests.exceptions import SSLError

from panel.sign_in.visitor import Visitor
from superagent.config.text import one_line
from superagent.core.declined import Declined
from superagent.ops.configuration.bound_names import TIMEOUT_SECONDS
from superagent.ops.configuration.sign_in_providers import Provider

log = logging.getLogger(__name__)

P = TypeVar("P", bound=Provider)
Token = Mapping[str, Any]

# Authlib raises the built-in ones for a document or a key that is not shaped as the standard says.
FAILURES = (
    AuthlibBaseError,
    JoseError,
    RequestException,
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    RuntimeError,
)


class Client(ABC, Generic[P]):
    """Serves one request, so that it always has the provider's present settings and keys."""

    def __init__(self, name: str, provider: P) -> None:
        self.name, self.provider = name, provider
        options = {"code_challenge_method": "S256", "default_timeout": TIMEOUT_SECONDS}
        self._app: Any = OAuth().register(
            name,
            client_id=provider.client_id,
            client_secret=provider.client_secret.get_secret_value(),
            client_kwargs=options | {"scope": " ".join(self._scopes())},
            **self._endpoints(),
        )

    def send_away(self, request: HttpRequest, callback: str) -> HttpResponse:
        """Returns the redirect to the provider, and keeps the state, the nonce and the verifier in the session."""
        with self._worded():
            redirect: HttpResponse = self._app.authorize_redirect(request, callback)
            return redirect

    def receive(self, request: HttpRequest) -> Visitor:
        """Returns who has come back to the callback."""
        with self._worded():
            if not self._takes_basic_authentication():
                self._app.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
            return self._visitor(self._app.authorize_access_token(request))

    @abstractmethod
    def _endpoints(self) -> dict[str, Any]: ...

    @abstractmethod
    def _scopes(self) -> list[str]: ...

    @abstractmethod
    def _takes_basic_authentication(self) -> bool: ...

    @abstractmethod
    def _visitor(self, token: Token) -> Visitor: ...

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except FAILURES as error:
            cause = one_line(f"{type(error).__name__}: {error}", 500)
            # Anyone can cause most of these, so they share the log's allowance for bad requests.
            kind = {} if isinstance(error, RequestException) else {"status_code": 400}
            log.warning("Signing in through %s failed: %s", self.name, cause, extra=kind)
            raise Declined(_sentence(error)) from error


def _sentence(error: Exception) -> str:
    """Never quotes the error, whose words anyone can put into a link to the callback."""
    if isinstance(error, SSLError):
        return _("This server does not trust the provider's certificate. Tell an admin.")
    if isinstance(error, RequestException) and (error.response is None or error.response.status_code >= 500):
        return _("The provider cannot be reached. Try again later.")
    match getattr(error, "error", ""):
        case "access_denied":
            return _("The sign-in was cancelled, or the provider did not allow it.")
        case "mismatching_state" | "invalid_grant" | "bad_verification_code":
            return _("This sign-in has expired or was already used. Try again.")
        case "invalid_client" | "unauthorized_client" | "incorrect_client_credentials":
            return _("The provider did not accept this server's client ID and secret. Tell an admin.")
        case "redirect_uri_mismatch":
            return _("The provider has another callback address for this server. Tell an admin.")
        case "mismatching_issuer":
            return _("The provider names another issuer than the configured one. Tell an admin.")
    return _("The provider's answer could not be used. Tell an admin: the server's log has the cause.")
