"""Signing in at an OpenID Connect provider, and reading its claims."""

import logging
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from panel.sign_in.client import Client, Token
from panel.sign_in.visitor import Visitor
from superagent.config.text import storable
from superagent.ops.configuration.sign_in_providers import DISCOVERY, OpenIdProvider, in_lower_case

log = logging.getLogger(__name__)


class Claims(BaseModel):
    sub: str = Field(pattern=r"^[^\x00]{1,255}$")
    preferred_username: str | None = None
    email: str | None = None
    email_verified: object = None

    @property
    def verified_address(self) -> str:
        # Amazon Cognito sends it as a text.
        is_verified = self.email_verified is True or self.email_verified == "true"
        return in_lower_case(storable(self.email or "")) if is_verified else ""


class OpenIdClient(Client[OpenIdProvider]):
    def _endpoints(self) -> dict[str, Any]:
        return {"server_metadata_url": self.provider.issuer + DISCOVERY}

    def _scopes(self) -> list[str]:
        return list(dict.fromkeys(["openid", "email", "profile", *self.provider.scopes]))

    def _takes_basic_authentication(self) -> bool:
        methods = self._app.load_server_metadata().get("token_endpoint_auth_methods_supported") or []
        return "client_secret_basic" in methods or "client_secret_post" not in methods

    def _visitor(self, token: Token) -> Visitor:
        if "id_token" not in token:  # Authlib has then validated nothing
            raise ValueError("The answer has no ID token.")
        signed = token["userinfo"]
        lacks_groups = self.provider.groups and _claim(signed, self.provider.groups_claim) is None
        has_more = "userinfo_endpoint" in self._app.load_server_metadata()
        asked = self._app.userinfo(token=token) if has_more and (lacks_groups or "email_verified" not in signed) else {}
        return visitor_of(self.provider, signed, asked)


def visitor_of(provider: OpenIdProvider, id_token: Mapping[str, Any], userinfo: Mapping[str, Any]) -> Visitor:
    """The userinfo fills the ID token's gaps, but never vouches for an address that only the other one has."""
    first, second = Claims.model_validate(id_token), Claims.model_validate({"sub": id_token["sub"], **userinfo})
    if first.sub != second.sub:
        raise ValueError("The userinfo is about someone else than the ID token.")
    address = (second if first.email_verified is None else first).verified_address
    nickname = first.preferred_username or second.preferred_username or first.email or second.email or ""
    claimed = _claim({**userinfo, **id_token}, provider.groups_claim)
    groups = frozenset(each for each in (claimed if isinstance(claimed, list) else [claimed]) if isinstance(each, str))
    if provider.groups and not groups & {each.name for each in provider.groups}:
        sent = "no such claim" if claimed is None else sorted(groups)[:20]
        log.warning("No configured group is in the claim %s of id:%s: %s", provider.groups_claim, first.sub, sent)
    return Visitor(first.sub, nickname, address, groups)


def _claim(claims: object, name: str) -> object:
    """A claim's own name may have dots, as Auth0's have. Otherwise they lead into nested claims."""
    if not isinstance(claims, Mapping):
        return None
    outer, _dot, inner = name.partition(".")
    return claims[name] if name in claims else _claim(claims.get(outer), inner)
