"""Review requests, permissions, merging and auto-merge."""

from collections.abc import Callable

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github import merging
from superagent.demo.standins.github.api import graphql, lookups, validation
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

PULL = lookups.REPO + r"/pulls/(?P<number>\d+)"
COARSE_ROLES = {"maintain": "write", "triage": "read"}

routes = Routes()


@routes.on("POST", PULL + "/requested_reviewers")
def request_reviewers(site: Site, request: Request, repo: str, number: str) -> Response:
    pull = lookups.pull(site, repo, number)
    for reviewer in map(site.account, request.json.get("reviewers", [])):
        if reviewer == pull.user:
            raise Refusal(422, "Review cannot be requested from pull request author.")
        if reviewer not in pull.repository.collaborators:
            raise Refusal(422, "Reviews may only be requested from collaborators.")
        if reviewer not in pull.requested_reviewers:
            pull.requested_reviewers.append(reviewer)
    return Response.of(shapes.listed_pull(pull), 201)


@routes.on("GET", lookups.REPO + "/collaborators/(?P<login>[^/]+)/permission")
def get_permission(site: Site, request: Request, repo: str, login: str) -> Response:
    repository, user = lookups.repository(site, repo), site.account(login)
    role = repository.collaborators.get(user, "none" if repository.private else "read")
    account = shapes.user(site, user) | {"role_name": role}
    return Response.of({"permission": COARSE_ROLES.get(role, role), "role_name": role, "user": account})


@routes.on("PUT", PULL + "/merge")
def merge(site: Site, request: Request, repo: str, number: str) -> Response:
    pull = lookups.pull(site, repo, number)
    if request.json.get("sha", pull.head_sha) != pull.head_sha:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    if pull.state != "open" or merging.state_of(pull) not in ("clean", "unstable"):
        raise Refusal(405, "Pull Request is not mergeable")
    site.webhooks.send_later(pull.merge(site.agent))
    return Response.of({"sha": pull.merge_commit_sha, "merged": True, "message": "Pull Request successfully merged"})


def _enable(site: Site, pull: Pull, given: Json) -> str | None:
    if given.get("expectedHeadOid", pull.head_sha) != pull.head_sha:
        return "Head sha didn't match expected head oid"
    if (state := merging.state_of(pull)) in ("clean", "unstable"):
        return f"Pull request Pull request is in {state} status"
    pull.auto_merge_by = site.agent
    return None


def _disable(site: Site, pull: Pull, given: Json) -> str | None:
    was_on, pull.auto_merge_by = pull.auto_merge_by, None
    return None if was_on else "Can't disable auto-merge for this pull request."


MUTATIONS: dict[str, Callable[[Site, Pull, Json], str | None]] = {
    "enablePullRequestAutoMerge": _enable,
    "disablePullRequestAutoMerge": _disable,
}
"""Each returns its error, if any."""


@routes.on("POST", "/graphql")
def answer(site: Site, request: Request) -> Response:
    """What is not about merging is passed on."""
    query, variables = validation.text(request.json, "query", ""), request.json.get("variables", {})
    if "reviewDecision" in query:
        pull = _pull(site, variables["id"])
        approvals = pull.repository.protection.approvals
        rule = {"requiredApprovingReviewCount": approvals, "requiresCodeOwnerReviews": False} if approvals else None
        node = {"reviewDecision": merging.review_decision(pull), "baseRef": {"refUpdateRule": rule}}
        return Response.of({"data": {"node": node}})
    if not (name := next((each for each in MUTATIONS if each in query), None)):
        return graphql.routes.dispatch(site, request)
    if message := MUTATIONS[name](site, _pull(site, variables["input"]["pullRequestId"]), variables["input"]):
        error = {"type": "UNPROCESSABLE", "path": [name], "message": message}
        return Response.of({"data": {name: None}, "errors": [error]})
    return Response.of({"data": {name: {"clientMutationId": None}}})


def _pull(site: Site, node_id: str) -> Pull:
    return next(pull for each in site.repositories.values() for pull in each.pulls if pull.node_id == node_id)
