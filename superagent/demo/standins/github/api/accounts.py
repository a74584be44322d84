"""Accounts, teams, repositories and who may write to them."""

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github.api import lookups, pages
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site, User
from superagent.demo.standins.server import Routes

routes = Routes()

ROLES = {"read": "pull", "triage": "triage", "write": "push", "maintain": "maintain", "admin": "admin"}
WRITER = {"admin": False, "maintain": False, "push": True, "triage": True, "pull": True}
COARSE_ROLES = {"maintain": "write", "triage": "read"}


@routes.on("GET", "/user")
def get_user(site: Site, request: Request) -> Response:
    return Response.of(shapes.profile(site, site.agent))


@routes.on("GET", "/user/repos")
def list_repositories(site: Site, request: Request) -> Response:
    found = list(site.repositories.values())
    return pages.page(site, request, found, lambda each: shapes.repository(each) | {"permissions": WRITER})


@routes.on("GET", lookups.REPO)
def get_repository(site: Site, request: Request, repo: str) -> Response:
    shape = shapes.repository(lookups.repository(site, repo))
    return Response.of({**shape, "permissions": WRITER, "network_count": 0, "subscribers_count": 0})


@routes.on("GET", "/users/(?P<login>[^/]+)")
def get_account(site: Site, request: Request, login: str) -> Response:
    if not (account := site.find_account(login)):
        raise Refusal(404, "Not Found")
    return Response.of(shapes.profile(site, account))


@routes.on("GET", f"{lookups.REPO}/collaborators")
def list_collaborators(site: Site, request: Request, repo: str) -> Response:
    roles = lookups.repository(site, repo).collaborators

    def shape(user: User) -> Json:
        rank = list(ROLES).index(roles[user])
        permissions = {name: at <= rank for at, name in enumerate(ROLES.values())}
        return {**shapes.user(site, user), "role_name": roles[user], "permissions": permissions}

    return pages.page(site, request, list(roles), shape)


@routes.on("GET", lookups.REPO + "/collaborators/(?P<login>[^/]+)/permission")
def get_permission(site: Site, request: Request, repo: str, login: str) -> Response:
    repository, user = lookups.repository(site, repo), site.account(login)
    role = repository.collaborators.get(user, "none" if repository.private else "read")
    account = shapes.user(site, user) | {"role_name": role}
    return Response.of({"permission": COARSE_ROLES.get(role, role), "role_name": role, "user": account})


@routes.on("GET", "/orgs/(?P<org>[^/]+)/teams/(?P<slug>[^/]+)/members")
def list_members(site: Site, request: Request, org: str, slug: str) -> Response:
    if (members := site.teams.get(f"{org}/{slug}".lower())) is None:
        raise Refusal(404, "Not Found")
    return pages.page(site, request, members, lambda user: shapes.user(site, user))


@routes.on("GET", "/installation/repositories")
def list_installed(site: Site, request: Request) -> Response:
    if not (token := site.calling_token):
        raise Refusal(403, "You must authenticate with an installation access token.")
    return pages.page(site, request, token.repositories, shapes.repository, key="repositories")
