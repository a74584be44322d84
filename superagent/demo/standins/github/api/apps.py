"""The routes that an App calls with its own key, and the route that ends the manifest flow."""

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github.api import lookups, pages
from superagent.demo.standins.github.apps import App, Installation, Token
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site, now, stamp
from superagent.demo.standins.server import Routes

routes = Routes()
open_routes = Routes()


def _app(site: Site) -> App:
    assert site.app
    return site.app


def _app_shape(site: Site) -> Json:
    app = _app(site)
    return {
        "id": app.id,
        "node_id": f"A_{app.id}",
        "slug": app.slug,
        "name": app.slug,
        "owner": shapes.user(site, site.account("acme", "Organization")),
        "description": None,
        "external_url": site.url,
        "html_url": f"{site.url}{site.app_pages}/{app.slug}",
        "permissions": app.permissions,
        "events": [],
        **dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z"),
    }


def installation_shape(site: Site, installation: Installation) -> Json:
    app = _app(site)
    return {
        "id": installation.id,
        "app_id": app.id,
        "app_slug": app.slug,
        "account": shapes.user(site, installation.owner),
        "target_id": installation.owner.id,
        "target_type": installation.owner.type,
        "repository_selection": "selected",
        "access_tokens_url": f"{site.url}/app/installations/{installation.id}/access_tokens",
        "repositories_url": f"{site.url}/installation/repositories",
        "html_url": f"{site.url}/settings/installations/{installation.id}",
        "permissions": app.permissions,
        "events": [],
        "suspended_at": now() if installation.suspended else None,
        **dict.fromkeys(("single_file_name", "suspended_by")),
        **dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z"),
    }


@open_routes.on("POST", r"/app-manifests/(?P<code>[^/]+)/conversions")
def convert(site: Site, request: Request, code: str) -> Response:
    """Create the App from a confirmed manifest. The code works only once."""
    if not (manifest := site.manifests.pop(code, None)):
        raise Refusal(404, "Not Found")
    app = site.create_app(manifest["name"].lower().replace(" ", "-"), manifest["default_permissions"])
    hook = manifest.get("hook_attributes")
    site.webhooks.url = hook["url"] if hook else None
    keys = {"pem": app.private_key, "webhook_secret": site.webhooks.secret if hook else None}
    return Response.of({**_app_shape(site), **keys, "client_id": "Iv1.standin", "client_secret": "unused"}, 201)


@routes.on("GET", "/app")
def get_app(site: Site, request: Request) -> Response:
    return Response.of(_app_shape(site))


@routes.on("GET", "/app/installations")
def list_installations(site: Site, request: Request) -> Response:
    return pages.page(site, request, _app(site).installations, lambda each: installation_shape(site, each))


@routes.on("GET", f"{lookups.REPO}/installation")
def find_installation(site: Site, request: Request, repo: str) -> Response:
    repository = lookups.repository(site, repo)
    installation = lookups.first_or_404(each for each in _app(site).installations if repository in each.repositories)
    return Response.of(installation_shape(site, installation))


@routes.on("POST", r"/app/installations/(?P<id>\d+)/access_tokens")
def create_token(site: Site, request: Request, id: str) -> Response:
    app, asked = _app(site), request.json if request.body else {}
    installation = lookups.first_or_404(each for each in app.installations if each.id == int(id))
    if installation.suspended:
        raise Refusal(403, "This installation has been suspended")
    named = [*asked.get("repository_ids", []), *asked.get("repositories", [])]
    chosen = [each for each in installation.repositories if not named or each.id in named or each.name in named]
    if len(chosen) < len(named):
        raise Refusal(422, "There is at least one repository that does not exist or is not accessible.")
    permissions = asked.get("permissions") or app.permissions
    if any(app.permissions.get(name) not in {level, "write"} for name, level in permissions.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    app.tokens.append(token := Token(installation, chosen, permissions))
    return Response.of({"token": token.value, "expires_at": stamp(token.expires_at), "permissions": permissions}, 201)
