"""Reviews and their inline comments, with the comments' replies and reactions."""

from superagent.demo.standins.exchange import Request, Response
from superagent.demo.standins.github.api import issues, lookups, pages, validation
from superagent.demo.standins.github.reviews import InlineComment, Review, inline_comments
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


@routes.on("GET", lookups.PULL + "/reviews")
def list_reviews(site: Site, request: Request, repo: str, number: str) -> Response:
    return pages.page(site, request, lookups.pull(site, repo, number).reviews, Review.shape)


@routes.on("GET", lookups.PULL + r"/reviews/(?P<id>\d+)")
def get_review(site: Site, request: Request, repo: str, number: str, id: str) -> Response:
    review = lookups.first_or_404(each for each in lookups.pull(site, repo, number).reviews if each.id == int(id))
    return Response.of(review.shape())


@routes.on("GET", lookups.PULL + "/comments")
def list_comments(site: Site, request: Request, repo: str, number: str) -> Response:
    since = request.query.get("since", "")
    comments = [each for each in inline_comments(lookups.pull(site, repo, number)) if each.updated_at >= since]
    return pages.page(site, request, comments, InlineComment.shape)


@routes.on("POST", lookups.PULL + r"/comments/(?P<id>\d+)/replies")
def create_reply(site: Site, request: Request, repo: str, number: str, id: str) -> Response:
    top = _comment(site, repo, id)
    if top.top or top.review.pull is not lookups.pull(site, repo, number):
        raise validation.failed("PullRequestReviewComment", "invalid", field="in_reply_to")
    reply = top.add_reply(site.agent, validation.text(request.json, "body"))
    site.webhooks.send_later(reply.review.deliveries)
    return Response.of(reply.shape(), 201)


@routes.on("POST", lookups.REPO + r"/pulls/comments/(?P<id>\d+)/reactions")
def react_to_comment(site: Site, request: Request, repo: str, id: str) -> Response:
    """A review's own body takes reactions only through GraphQL."""
    return issues.react(site, request, _comment(site, repo, id))


def _comment(site: Site, repo: str, id: str) -> InlineComment:
    comments = (each for pull in lookups.repository(site, repo).pulls for each in inline_comments(pull))
    return lookups.first_or_404(each for each in comments if each.id == int(id))
