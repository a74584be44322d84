"""The token's account and its repositories."""

from superagent.demo.standins.exchange import Request, Response
from superagent.demo.standins.github import shapes
from superagent.demo.standins.github.api import lookups
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


@routes.on("GET", "/user")
def get_user(site: Site, request: Request) -> Response:
    return Response.of(shapes.profile(site, site.agent))


@routes.on("GET", lookups.REPO)
def get_repository(site: Site, request: Request, repo: str) -> Response:
    permissions = {"admin": False, "maintain": False, "push": True, "triage": True, "pull": True}
    shape = shapes.repository(lookups.repository(site, repo))
    return Response.of({**shape, "permissions": permissions, "network_count": 0, "subscribers_count": 0})
