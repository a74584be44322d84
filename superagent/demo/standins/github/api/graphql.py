"""The mutations that REST lacks, in the form PyGithub sends: one mutation, with its input in `$input`."""

import re
from collections.abc import Callable

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.github.api import posts, validation
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


def mark_ready(site: Site, pull: Pull) -> Json:
    site.webhooks.send_later(pull.mark_ready(site.agent))
    return {"pullRequest": {"isDraft": pull.draft}}


PULL_MUTATIONS: dict[str, Callable[[Site, Pull], Json]] = {"markPullRequestReadyForReview": mark_ready}


@routes.on("POST", "/graphql")
def mutate(site: Site, request: Request) -> Response:
    """GraphQL reports its errors with a 200."""
    document = validation.text(request.json, "query", "")
    if view := next((view for sign, view in posts.DOCUMENTS.items() if sign in document), None):
        return Response.of({"data": view(site, request.json["variables"])})
    called = re.match(r"\s*mutation[^{]*\{\s*(\w+)", document)
    name = called[1] if called else ""
    if name not in PULL_MUTATIONS:
        return Response.of({"errors": [{"message": f"Field '{name}' doesn't exist on type 'Mutation'"}]})
    given = request.json.get("variables", {}).get("input", {})
    node_id = given.get("pullRequestId")
    pulls = (pull for repository in site.repositories.values() for pull in repository.pulls)
    pull = next((pull for pull in pulls if pull.node_id == node_id), None)
    if pull is None:
        message = f"Could not resolve to a node with the global id of '{node_id}'"
        error = {"type": "NOT_FOUND", "path": [name], "message": message}
        return Response.of({"data": {name: None}, "errors": [error]})
    result = {"clientMutationId": given.get("clientMutationId"), **PULL_MUTATIONS[name](site, pull)}
    return Response.of({"data": {name: {field: value for field, value in result.items() if field in document}}})
