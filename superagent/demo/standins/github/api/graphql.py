"""The GraphQL route. A mutation comes in the form that PyGithub sends: alone, with its input in `$input`."""

import re
from collections.abc import Callable

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.github import merging
from superagent.demo.standins.github.api import posts, validation
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


def _mark_ready(site: Site, pull: Pull, given: Json) -> None:
    site.webhooks.send_later(pull.mark_ready(site.agent))


def _enable_auto_merge(site: Site, pull: Pull, given: Json) -> str | None:
    if given.get("expectedHeadOid", pull.head_sha) != pull.head_sha:
        return "Head sha didn't match expected head oid"
    protection = pull.repository.protection
    if not protection.allows_auto_merge:
        return "Pull request Auto merge is not allowed for this repository"
    if (state := merging.state_of(pull)) in ("clean", "unstable"):
        return (
            f"Pull request Pull request is in {state} status" if protection.queue is None else _enqueue(site, pull, {})
        )
    pull.auto_merge_by = site.agent
    return None


def _enqueue(site: Site, pull: Pull, given: Json) -> str | None:
    queue = pull.repository.protection.queue
    if queue is None or pull in queue or given.get("expectedHeadOid", pull.head_sha) != pull.head_sha:
        return "Pull request could not be added to the merge queue"
    queue.append(pull)
    return None


def _dequeue(site: Site, pull: Pull, given: Json) -> str | None:
    queue = pull.repository.protection.queue or []
    if pull not in queue:
        return "Pull request is not in the merge queue"
    queue.remove(pull)
    return None


def _disable_auto_merge(site: Site, pull: Pull, given: Json) -> str | None:
    was_on, pull.auto_merge_by = pull.auto_merge_by, None
    return None if was_on else "Can't disable auto-merge for this pull request."


PULL_MUTATIONS: dict[str, Callable[[Site, Pull, Json], str | None]] = {
    "markPullRequestReadyForReview": _mark_ready,
    "enablePullRequestAutoMerge": _enable_auto_merge,
    "disablePullRequestAutoMerge": _disable_auto_merge,
    "enqueuePullRequest": _enqueue,
    "dequeuePullRequest": _dequeue,
}
"""Each mutation returns its error's message, or None if it succeeded."""


@routes.on("POST", "/graphql")
def answer(site: Site, request: Request) -> Response:
    """GraphQL reports its errors with a 200."""
    document, variables = validation.text(request.json, "query", ""), request.json.get("variables", {})
    if view := next((view for sign, view in posts.DOCUMENTS.items() if sign in document), None):
        return Response.of({"data": view(site, variables)})
    pulls = {pull.node_id: pull for repository in site.repositories.values() for pull in repository.pulls}
    if "reviewDecision" in document:
        return Response.of({"data": {"node": _review_requirements(pulls[variables["id"]])}})
    if "mergeQueueEntry" in document:
        entry = {"id": f"MQE_{variables['id']}"} if merging.is_queued(pulls[variables["id"]]) else None
        return Response.of({"data": {"node": {"mergeQueueEntry": entry}}})
    called = re.match(r"\s*mutation[^{]*\{\s*(\w+)", document)
    name = called[1] if called else ""
    if name not in PULL_MUTATIONS:
        return Response.of({"errors": [{"message": f"Field '{name}' doesn't exist on type 'Mutation'"}]})
    given = variables.get("input", {})
    node_id = given.get("id" if name == "dequeuePullRequest" else "pullRequestId")
    if not (pull := pulls.get(node_id)):
        return _failure(name, "NOT_FOUND", f"Could not resolve to a node with the global id of '{node_id}'")
    if message := PULL_MUTATIONS[name](site, pull, given):
        return _failure(name, "UNPROCESSABLE", message)
    result = {"clientMutationId": given.get("clientMutationId"), "pullRequest": {"isDraft": pull.draft}}
    return Response.of({"data": {name: {field: value for field, value in result.items() if field in document}}})


def _review_requirements(pull: Pull) -> Json:
    approvals = pull.repository.protection.approvals
    rule = {"requiredApprovingReviewCount": approvals, "requiresCodeOwnerReviews": False} if approvals else None
    return {"reviewDecision": merging.review_decision(pull), "baseRef": {"refUpdateRule": rule}}


def _failure(mutation: str, kind: str, message: str) -> Response:
    return Response.of({"data": {mutation: None}, "errors": [{"type": kind, "path": [mutation], "message": message}]})
