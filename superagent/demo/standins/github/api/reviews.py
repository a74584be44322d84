"""Reviews and their inline comments, with the comments' replies and reactions."""

import re

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github.api import issues, lookups, pages, validation
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.reviews import InlineComment, Review, inline_comments
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()

STATE_AFTER = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED", "": "PENDING"}


@routes.on("GET", lookups.PULL + "/reviews")
def list_reviews(site: Site, request: Request, repo: str, number: str) -> Response:
    return pages.page(site, request, lookups.pull(site, repo, number).reviews, Review.shape)


@routes.on("POST", lookups.PULL + "/reviews")
def create_review(site: Site, request: Request, repo: str, number: str) -> Response:
    """One comment that does not fit the commit's diff refuses the whole review, and the reply does not say which."""
    pull, fields = lookups.pull(site, repo, number), request.json
    event, commit = validation.text(fields, "event", ""), validation.text(fields, "commit_id", pull.head_sha)
    if event not in STATE_AFTER:
        raise validation.malformed(f"{event} is not a member of {list(STATE_AFTER)}.")
    if commit not in pull.repository.bare.git("rev-list", f"{pull.base_sha}..{pull.head_sha}").split():
        raise _unprocessable("The commitOID is not part of the pull request")
    review = Review(pull, site.agent, STATE_AFTER[event], _body(fields), None)
    review.commit_id = commit
    for wanted in fields.get("comments", []):
        _check_place(pull, commit, wanted)
        comment = InlineComment(review, (wanted["path"], wanted["line"], _body(wanted)), None)
        comment.start_line, comment.side = wanted.get("start_line"), wanted.get("side", "RIGHT")
        review.comments.append(comment)
    site.webhooks.send_later(review.submit([]).deliveries)
    return Response.of(review.shape())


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


def _unprocessable(reason: str) -> Refusal:
    return Refusal(422, "Unprocessable Entity", details={"errors": [reason]})


def _body(fields: Json) -> str:
    if len(body := validation.text(fields, "body")) > validation.BODY_LIMIT:
        raise _unprocessable(f"Body is too long (maximum is {validation.BODY_LIMIT} characters)")
    return body


def _check_place(pull: Pull, commit: str, comment: Json) -> None:
    hunks = _hunks(pull, commit, validation.text(comment, "path"), comment.get("side", "RIGHT"))
    if not (hunk := next((each for each in hunks if comment.get("line") in each), None)):
        raise _unprocessable("Pull request review thread line must be part of the diff")
    if "start_line" in comment and comment["start_line"] not in range(hunk.start, comment["line"]):
        raise _unprocessable("Pull request review thread start line must precede the line, in the same hunk")


def _hunks(pull: Pull, commit: str, path: str, side: str) -> list[range]:
    """Returns the lines that each of the file's hunks shows on one side. A renamed file goes by its new name."""
    diff = pull.repository.bare.git("-c", "core.quotePath=false", "diff", "-M", f"{pull.base_sha}...{commit}")
    files = re.split(r"(?m)^diff --git ", diff)
    patch = next((each for each in files if each.partition("\n")[0].endswith(f" b/{path}")), "")
    header = r"(?m)^@@ -(\d+)(?:,(\d+))? " if side == "LEFT" else r"(?m)^@@ \S+ \+(\d+)(?:,(\d+))? "
    return [range(int(first), int(first) + int(count or 1)) for first, count in re.findall(header, patch)]
