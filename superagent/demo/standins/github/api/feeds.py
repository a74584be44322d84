"""The lists that span a repository, which are what a poll reads."""

from collections.abc import Iterable
from typing import TypeVar

from superagent.demo.standins.exchange import Json, Request, Response
from superagent.demo.standins.github.api import lookups, pages
from superagent.demo.standins.github.issues import Act, Post
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

P = TypeVar("P", bound=Post)

routes = Routes()


@routes.on("GET", lookups.REPO + "/issues")
def list_issues(site: Site, request: Request, repo: str) -> Response:
    state = request.query.get("state", "open")
    issues = (each for each in lookups.repository(site, repo).issues if state in {"all", each.state})
    return pages.page(site, request, _chosen(request, issues, direction="desc"), shapes.issue)


@routes.on("GET", lookups.REPO + "/issues/comments")
def list_comments(site: Site, request: Request, repo: str) -> Response:
    comments = (each for issue in lookups.repository(site, repo).issues for each in issue.comments)
    return pages.page(site, request, _chosen(request, comments, direction="asc"), shapes.comment)


@routes.on("GET", lookups.REPO + "/issues/events")
def list_acts(site: Site, request: Request, repo: str) -> Response:
    """Newest first, and with no filter."""
    acts = [act for issue in lookups.repository(site, repo).issues for act in issue.acts]
    return pages.page(site, request, sorted(acts, key=lambda act: (act.at, act.id), reverse=True), _act)


@routes.on("GET", lookups.REPO + "/actions/runs")
def list_runs(site: Site, request: Request, repo: str) -> Response:
    newest_first = reversed(lookups.repository(site, repo).workflow_runs)
    runs = [run for run in newest_first if request.query.get("branch") in {None, run["head_branch"]}]
    return pages.page(site, request, runs, dict, key="workflow_runs")


def _chosen(request: Request, posts: Iterable[P], direction: str) -> list[P]:
    by_update = request.query.get("sort") == "updated"
    return sorted(
        (post for post in posts if post.updated_at >= request.query.get("since", "")),
        key=lambda post: (post.updated_at if by_update else post.created_at, post.id),
        reverse=request.query.get("direction", direction) == "desc",
    )


def _act(act: Act) -> Json:
    """It has the issue as it is now."""
    return {
        "id": act.id,
        "node_id": f"IE_{act.id}",
        "url": f"{act.issue.repository.url}/issues/events/{act.id}",
        "event": act.event,
        "actor": shapes.user(act.issue.site, act.actor),
        "created_at": act.at,
        "issue": shapes.issue(act.issue),
        **dict.fromkeys(("commit_id", "commit_url")),
        **act.details,
    }
