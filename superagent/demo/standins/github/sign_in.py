"""The GitHub stand-in with one OAuth app: the web flow, and the memberships that its users' tokens can read."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github.api import accounts
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.service import GitHub
from superagent.demo.standins.github.site import User
from superagent.demo.standins.server import Routes

routes = Routes()


@dataclass(frozen=True)
class Grant:
    user: User
    asked: dict[str, str]  # the query of the request for it


class GitHubWithOAuthApp(GitHub):
    """It is an Enterprise Server, since only there do the pages and the API share a host."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self.become_enterprise()
        self.client_id, self.client_secret = f"Ov23li{secrets.token_hex(7)}", secrets.token_hex(20)
        self.visitor: User | None = None
        """Who is signed in at GitHub and authorizes the app. With None, the request is declined."""
        self.restricted: set[str] = set()
        """The organizations that restrict OAuth apps, and have not approved this one."""
        self._states: dict[tuple[User, str, User], str] = {}
        self._codes: dict[str, Grant] = {}
        self._grants: dict[str, Grant] = {}

    def join(self, user: User, group: str, state: str = "active") -> None:
        """Put the user into ORG or ORG/TEAM. A `pending` member has been invited, and has not accepted."""
        name, _, team = group.partition("/")
        organization = self._site.account(name, "Organization")
        self._states.setdefault((organization, "", user), state)
        self._states[organization, team, user] = state

    def leave(self, user: User) -> None:
        self._states = {key: state for key, state in self._states.items() if key[2] is not user}

    def respond(self, request: Request) -> Response:
        match request.method, request.path:
            case "GET", "/login/oauth/authorize":
                return self._authorize(request.query)
            case "POST", "/login/oauth/access_token":
                fields = self._exchange(dict(parse_qsl(request.body.decode())))
                is_json = "application/json" in request.headers.get("Accept", "")
                return Response.of(fields) if is_json else Response(200, urlencode(fields).encode())
        inner = replace(request, path=request.path.removeprefix(self._site.prefix))
        client = base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        if "/memberships/" in inner.path:
            response = routes.dispatch(self, inner)
        elif inner.path.startswith("/users/") and request.headers.get("Authorization") == f"Basic {client}":
            response = accounts.routes.dispatch(self._site, inner)  # an app's own credentials read public data
        else:
            return super().respond(request)
        self.answers.append((request, response))
        return response

    def _authorize(self, asked: dict[str, str]) -> Response:
        if asked.get("client_id") != self.client_id:
            raise Refusal(404, "Not Found")
        outcome = {"error": "access_denied", "error_description": "The user has denied your application access."}
        if self.visitor:
            outcome = {"code": secrets.token_hex(10)}
            self._codes[outcome["code"]] = Grant(self.visitor, asked)
        query = urlencode(outcome | {"state": asked.get("state", "")})
        return Response(302, headers={"Location": f"{asked['redirect_uri']}?{query}"})

    def _exchange(self, sent: dict[str, str]) -> dict[str, str]:
        """Returns the token, or the error. GitHub answers either with 200."""
        if (sent.get("client_id"), sent.get("client_secret")) != (self.client_id, self.client_secret):
            return {"error": "incorrect_client_credentials"}
        digest = hashlib.sha256(sent.get("code_verifier", "").encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        grant = self._codes.pop(sent.get("code", ""), None)
        if not grant or grant.asked.get("code_challenge", challenge) != challenge:
            return {"error": "bad_verification_code"}
        if sent.get("redirect_uri", grant.asked["redirect_uri"]) != grant.asked["redirect_uri"]:
            return {"error": "redirect_uri_mismatch"}
        self._grants[token := self.token_for(grant.user)] = grant
        return {"access_token": token, "token_type": "bearer", "scope": ",".join(grant.asked.get("scope", "").split())}

    def _membership(self, request: Request, org: str, team: str = "", login: str = "") -> tuple[User, User, str]:
        """Returns the organization, the member and the state. Without a login, the member is the caller."""
        if not (grant := self._grants.get(request.headers.get("Authorization", "").partition(" ")[2])):
            raise Refusal(401, "Bad credentials")
        if "read:org" not in grant.asked.get("scope", "").split() or org in self.restricted:
            raise Refusal(403, "The organization has enabled OAuth App access restrictions, or a scope is missing.")
        organization, user = self._site.find_account(org), self._site.find_account(login) if login else grant.user
        if not organization or not user or not (state := self._states.get((organization, team, user))):
            raise Refusal(404, "Not Found")
        return organization, user, state


@routes.on("GET", "/user/memberships/orgs/(?P<org>[^/]+)")
def get_own_membership(github: GitHubWithOAuthApp, request: Request, org: str) -> Response:
    organization, user, state = github._membership(request, org)
    shape = shapes.organization(github._site, organization)
    links = {"url": f"{shape['url']}/memberships/{user.login}", "organization_url": shape["url"]}
    member = {"state": state, "role": "member", "organization": shape, "user": shapes.user(github._site, user)}
    return Response.of(links | member)


@routes.on("GET", "/orgs/(?P<org>[^/]+)/teams/(?P<team>[^/]+)/memberships/(?P<login>[^/]+)")
def get_team_membership(github: GitHubWithOAuthApp, request: Request, org: str, team: str, login: str) -> Response:
    *_, state = github._membership(request, org, team, login)
    return Response.of({"url": github.url + request.path, "role": "member", "state": state})
