"""Finding out which of a Thread's posts were edited or deleted."""

from collections.abc import Collection, Mapping

from sources.github.client.api import Api
from sources.github.payloads.objects import Issue, Post, RepositoryName
from sources.github.payloads.reviews import InlineComment, PullReview
from sources.github.webhook.edit_authors import Editors
from superagent.core.ports.channel import Change
from superagent.core.ports.failures import Gone


def among(api: Api, repository: str, number: int, texts: Mapping[str, str]) -> dict[str, Change]:
    """`repository` is its path in the API, and `texts` has each post's text by its handle."""
    # GitHub answers alike for what is deleted and what may not be read, so the repository must be readable first.
    name = api.get(RepositoryName, repository)
    try:
        issue = api.get(Issue, f"{repository}/issues/{number}")
    except Gone:
        return dict.fromkeys(texts, Change(None))
    if not issue.is_in(name):
        raise Gone("The issue has moved to another repository.")
    posts = {issue.opening_handle: issue} | _listed(api, repository, number, texts)
    # A deletion between two pages of a list hides a post that is still there.
    posts |= _listed(api, repository, number, texts.keys() - posts.keys())
    edited = {handle: posts[handle] for handle, text in texts.items() if handle in posts and posts[handle].body != text}
    editors = Editors(api, list(edited.values()))
    changes = dict.fromkeys(texts.keys() - posts.keys(), Change(None))
    for handle, post in edited.items():
        editors.refresh_body(post)
        changes[handle] = Change(post.body, is_by_author=editors.only_the_author_edited(post))
    return changes


def _listed(api: Api, repository: str, number: int, handles: Collection[str]) -> dict[str, Post]:
    lists: dict[str, tuple[type[Post], str]] = {
        "issues/comments/": (Post, f"issues/{number}/comments"),
        "pulls/comments/": (InlineComment, f"pulls/{number}/comments"),
        f"pulls/{number}/reviews/": (PullReview, f"pulls/{number}/reviews"),
    }
    wanted = [each for start, each in lists.items() if any(handle.startswith(start) for handle in handles)]
    return {post.handle(number): post for shape, path in wanted for post in api.pages(shape, f"{repository}/{path}")}
