"""The GraphQL queries and mutations on posts. Each document is recognised by its name or its mutation."""

from collections.abc import Callable, Iterator

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github import attachments
from superagent.demo.standins.github.api import lookups
from superagent.demo.standins.github.issues import Issue, Post
from superagent.demo.standins.github.reviews import InlineComment, inline_comments
from superagent.demo.standins.github.site import Site

THREADS_ON_A_PAGE = 100
_REACTIONS = {"EYES": "eyes", "THUMBS_UP": "+1"}


def editors(site: Site, variables: Json) -> Json:
    posts = {post.node_id: post for post in _all_posts(site)}
    return {"nodes": [_history(posts[id]) if id in posts else None for id in variables["ids"]]}


def review_threads(site: Site, variables: Json) -> Json:
    pull = lookups.pull(site, f"{variables['owner']}/{variables['name']}", variables["number"])
    tops = [each for each in inline_comments(pull) if not each.top]
    end = (start := int(variables.get("after") or 0)) + THREADS_ON_A_PAGE
    nodes = [
        {"id": top.thread_id, "isResolved": top.resolved, "comments": {"nodes": [{"id": top.node_id}]}}
        for top in tops[start:end]
    ]
    threads = {"pageInfo": {"hasNextPage": end < len(tops), "endCursor": str(end)}, "nodes": nodes}
    return {"repository": {"pullRequest": {"reviewThreads": threads}}}


def rendered(site: Site, variables: Json) -> Json:
    issue = lookups.issue(site, f"{variables['owner']}/{variables['name']}", variables["number"])
    opening, *rest = ({"bodyHTML": attachments.rendered(issue.repository, post.body)} for post in _posts_in(issue))
    return {"repository": {"issueOrPullRequest": opening | {"comments": {"nodes": rest}}}}


def resolve(site: Site, variables: Json) -> Json:
    for post in _all_posts(site):
        if isinstance(post, InlineComment) and post.thread_id == variables["input"]["threadId"]:
            post.resolved = True
    return {"resolveReviewThread": {"clientMutationId": None}}


def react(site: Site, variables: Json) -> Json:
    [post] = (post for post in _all_posts(site) if post.node_id == variables["input"]["subjectId"])
    post.react(site.agent, _REACTIONS[variables["input"]["content"]])
    return {"addReaction": {"clientMutationId": None}}


DOCUMENTS: dict[str, Callable[[Site, Json], Json]] = {
    "query Editors(": editors,
    "query ReviewThreads(": review_threads,
    "query Rendered(": rendered,
    "resolveReviewThread(": resolve,
    "addReaction(": react,
}


def _history(post: Post) -> Json:
    """The edits are listed newest first, and end with the text as it was first written."""
    by = post.editor
    editor = {"__typename": by.type, "login": by.login.removesuffix("[bot]"), "databaseId": by.id} if by else None
    edits = [{"editedAt": at, "diff": text} for at, text in reversed(post.versions)]
    edited_at = post.versions[-1][0] if post.versions else None
    history = {"lastEditedAt": edited_at, "editor": editor, "userContentEdits": {"nodes": edits}}
    return {"id": post.node_id, "body": post.body, **history}


def _all_posts(site: Site) -> Iterator[Post]:
    return (post for each in site.repositories.values() for issue in each.issues for post in _posts_in(issue))


def _posts_in(issue: Issue) -> list[Post]:
    pull = issue.as_pull()
    return [issue, *issue.comments, *(pull.reviews if pull else ()), *(inline_comments(pull) if pull else ())]
