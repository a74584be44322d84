"""Issues, their comments and reactions. A pull request answers here too, as an issue."""

from superagent.demo.standins.exchange import Request, Response
from superagent.demo.standins.github.api import lookups, pages, validation
from superagent.demo.standins.github.issues import Post
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

ISSUE = lookups.REPO + r"/issues/(?P<number>\d+)"
COMMENT = lookups.REPO + r"/issues/comments/(?P<id>\d+)"

routes = Routes()


@routes.on("GET", ISSUE)
def get_issue(site: Site, request: Request, repo: str, number: str) -> Response:
    return Response.of(shapes.issue(lookups.issue(site, repo, number)))


@routes.on("GET", ISSUE + "/comments")
def list_comments(site: Site, request: Request, repo: str, number: str) -> Response:
    since = request.query.get("since", "")
    comments = [each for each in lookups.issue(site, repo, number).comments if each.updated_at >= since]
    return pages.page(site, request, comments, shapes.comment)


@routes.on("POST", ISSUE + "/comments")
def create_comment(site: Site, request: Request, repo: str, number: str) -> Response:
    issue = lookups.issue(site, repo, number)
    body = validation.text(request.json, "body")
    if not body.strip():
        raise validation.failed("IssueComment", "unprocessable", field="data", message="Body cannot be blank")
    if len(body) > validation.BODY_LIMIT:
        message = f"Body is too long (maximum is {validation.BODY_LIMIT} characters)"
        raise validation.failed("IssueComment", "unprocessable", field="data", message=message)
    comment = issue.add_comment(site.agent, body)
    site.webhooks.send_later([comment.delivery])
    shape = shapes.comment(comment)
    return Response.of(shape, 201, {"Location": shape["url"]})


@routes.on("GET", COMMENT)
def get_comment(site: Site, request: Request, repo: str, id: str) -> Response:
    return Response.of(shapes.comment(lookups.comment(site, repo, id)))


@routes.on("POST", ISSUE + "/reactions")
def react_to_issue(site: Site, request: Request, repo: str, number: str) -> Response:
    return react(site, request, lookups.issue(site, repo, number))


@routes.on("POST", COMMENT + "/reactions")
def react_to_comment(site: Site, request: Request, repo: str, id: str) -> Response:
    return react(site, request, lookups.comment(site, repo, id))


def react(site: Site, request: Request, post: Post) -> Response:
    content = validation.text(request.json, "content")
    if content not in shapes.REACTIONS:
        raise validation.malformed(f"{content} is not a member of {list(shapes.REACTIONS)}.")
    before = len(post.reactions)
    reaction = post.react(site.agent, content)
    return Response.of(shapes.reaction(site, reaction), 201 if len(post.reactions) > before else 200)
