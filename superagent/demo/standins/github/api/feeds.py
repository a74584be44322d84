"""The lists that span a repository, which are what a poll reads, and the events of one issue."""

from collections.abc import Iterable
from typing import TypeVar

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.github.api import lookups, pages
from superagent.demo.standins.github.issues import IssueEvent, Post
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

P = TypeVar("P", bound=Post)

routes = Routes()


@routes.on("GET", lookups.REPO + "/issues")
def list_issues(site: Site, request: Request, repo: str) -> Response:
    state = request.query.get("state", "open")
    issues = (each for each in lookups.repository(site, repo).issues if state in {"all", each.state})
    return pages.page(site, request, _filtered_and_sorted(request, issues, direction="desc"), shapes.issue)


@routes.on("GET", lookups.REPO + "/issues/comments")
def list_comments(site: Site, request: Request, repo: str) -> Response:
    comments = (each for issue in lookups.repository(site, repo).issues for each in issue.comments)
    return pages.page(site, request, _filtered_and_sorted(request, comments, direction="asc"), shapes.comment)


@routes.on("GET", lookups.REPO + "/issues/events")
def list_issue_events(site: Site, request: Request, repo: str) -> Response:
    """List the repository's issue events, newest first. The route takes no filter."""
    events = [each for issue in lookups.repository(site, repo).issues for each in issue.events]
    events.sort(key=lambda each: (each.at, each.id), reverse=True)
    # Each holds the issue as it is at the time of the request.
    return pages.page(site, request, events, lambda each: _event_shape(each) | {"issue": shapes.issue(each.issue)})


@routes.on("GET", lookups.REPO + r"/issues/(?P<number>\d+)/events")
def list_events_of_issue(site: Site, request: Request, repo: str, number: str) -> Response:
    """List one issue's events, oldest first. Unlike the repository's, they do not hold the issue."""
    events = sorted(lookups.issue(site, repo, number).events, key=lambda each: (each.at, each.id))
    return pages.page(site, request, events, _event_shape)


@routes.on("GET", lookups.REPO + "/actions/runs")
def list_runs(site: Site, request: Request, repo: str) -> Response:
    newest_first = reversed(lookups.repository(site, repo).workflow_runs)
    filters = {"branch": "head_branch", "head_sha": "head_sha", "status": "status"}
    wanted = {field: request.query[name] for name, field in filters.items() if name in request.query}
    runs = [run for run in newest_first if wanted.items() <= run.items()]
    return pages.page(site, request, runs, dict, key="workflow_runs")


def _filtered_and_sorted(request: Request, posts: Iterable[P], direction: str) -> list[P]:
    by_update = request.query.get("sort") == "updated"
    return sorted(
        (post for post in posts if post.updated_at >= request.query.get("since", "")),
        key=lambda post: (post.updated_at if by_update else post.created_at, post.id),
        reverse=request.query.get("direction", direction) == "desc",
    )


def _event_shape(event: IssueEvent) -> Json:
    return {
        "id": event.id,
        "node_id": f"IE_{event.id}",
        "url": f"{event.issue.repository.url}/issues/events/{event.id}",
        "event": event.event,
        "actor": shapes.user(event.issue.site, event.actor),
        "created_at": event.at,
        **dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app")),
        **event.details,
    }
