"""What comes before a route: who is calling, what they may see and do, and where a moved repository went."""

import base64
import re
from dataclasses import replace
from urllib.parse import urlencode

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github import api
from superagent.demo.standins.github.api import apps
from superagent.demo.standins.github.apps import Token
from superagent.demo.standins.github.git import smart_http
from superagent.demo.standins.github.site import Site

_NAMED = re.compile(r"/repos/([^/]+/[^/]+)(/.*)?")
_NUMBERED = re.compile(r"/repositories/(\d+)(/.*)?")
FINE_GRAINED = "github_pat_"
# By the start of the path under a repository: the permissions of which an App's token needs at least one.
_GUARDS = {
    "/issues": ("issues", "pull_requests"),
    "/pulls": ("pull_requests",),
    "/actions": ("actions",),
    "/check-runs": ("checks",),
}


def answer(site: Site, request: Request) -> Response:
    scheme, secret = _credentials(request)
    if path := smart_http.PATH.fullmatch(request.path):
        return _serve_git(site, request, path["repo"], path["service"], secret if scheme == "basic" else "")
    request = _without_prefix(site, request)
    with site.lock:
        if request.path.startswith("/app-manifests/"):
            return apps.open_routes.dispatch(site, request)
        is_app = bool(site.app and site.app.has_signed(secret))
        token = site.app.token(secret) if site.app else None
        if not (is_app or token or secret in site.tokens):
            raise Refusal(401, "Bad credentials" if scheme else "Requires authentication")
        if redirect := _redirect(site, request):
            return redirect
        request = _by_name(site, request)
        if is_app:
            return apps.routes.dispatch(site, request)
        if token:
            _require_permission(site, request, token)
        if secret.startswith(FINE_GRAINED) and "/check-runs" in request.path:
            raise Refusal(403, "Resource not accessible by personal access token")
        with site.called_by(site.tokens.get(secret), token):
            return site.quota.meter(request, lambda: api.routes.dispatch(site, request))


def _serve_git(site: Site, request: Request, repo: str, service: str, secret: str) -> Response:
    """Anyone may fetch a public repository, but wrong credentials are refused even there."""
    token = site.app.token(secret) if site.app else None
    repository, services = site.repositories.get(repo.lower()), {service, request.query.get("service")}
    fetches = "git-upload-pack" in services and service != "git-receive-pack"
    is_open_to_all = repository and not repository.private and fetches and "Authorization" not in request.headers
    if not (token or secret in site.tokens or is_open_to_all):
        raise Refusal(401, "Invalid username or token.", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    if not repository or (token and not token.sees(repository)):
        raise Refusal(404, "Repository not found.")
    if token:
        token.require("write" if "git-receive-pack" in services else "read", "contents")
    return smart_http.serve(repository, service, request)


def _without_prefix(site: Site, request: Request) -> Request:
    """An Enterprise Server has its API under /api/v3, but GraphQL at /api/graphql."""
    if not site.prefix:
        return request
    if request.path == "/api/graphql":
        return replace(request, path="/graphql")
    if not request.path.startswith(f"{site.prefix}/") or request.path.endswith("/graphql"):
        raise Refusal(404, "Not Found")
    return replace(request, path=request.path.removeprefix(site.prefix))


def _redirect(site: Site, request: Request) -> Response | None:
    named = _NAMED.fullmatch(request.path)
    if not named or named[1].lower() in site.repositories or not (moved := site.former_names.get(named[1].lower())):
        return None
    query = f"?{urlencode(request.query)}" if request.query else ""
    url = f"{site.url}{site.prefix}/repositories/{moved.id}{named[2] or ''}{query}"
    status = 301 if request.method == "GET" else 307
    return Response.of({"message": "Moved Permanently", "url": url}, status, {"Location": url})


def _by_name(site: Site, request: Request) -> Request:
    if numbered := _NUMBERED.fullmatch(request.path):
        for repository in site.repositories.values():
            if repository.id == int(numbered[1]):
                return replace(request, path=f"/repos/{repository.full_name}{numbered[2] or ''}")
    return request


def _require_permission(site: Site, request: Request, token: Token) -> None:
    if request.path in {"/user", "/user/repos"}:
        raise Refusal(403, "Resource not accessible by integration")
    if request.path.startswith("/orgs/"):
        token.require("read", "members")
    if (named := _NAMED.fullmatch(request.path)) and (repository := site.repositories.get(named[1].lower())):
        if not token.sees(repository):
            raise Refusal(404, "Not Found")
        for start, permissions in _GUARDS.items():
            if (named[2] or "").startswith(start):
                token.require("read" if request.method == "GET" else "write", *permissions)


def _credentials(request: Request) -> tuple[str, str]:
    """Returns the `Authorization` header's scheme in lower case, and its token or password."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return scheme.lower(), value
    try:
        return "basic", base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return "basic", ""
