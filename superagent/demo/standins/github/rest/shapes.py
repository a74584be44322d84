"""The JSON that GitHub gives for each object, in replies and in events alike."""

from __future__ import annotations

import zlib
from typing import TYPE_CHECKING
from urllib.parse import quote

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.rest import links
from superagent.demo.standins.github.site import Site, User

if TYPE_CHECKING:
    from superagent.demo.standins.github.issues import Comment, Issue, Post, Pull, Reaction
    from superagent.demo.standins.github.repository import Repository

REACTIONS = ("+1", "-1", "laugh", "hooray", "confused", "heart", "rocket", "eyes")


def user(site: Site, account: User) -> Json:
    url = f"{site.url}/users/{quote(account.login)}"
    return {
        "login": account.login,
        "id": account.id,
        "node_id": f"U_{account.id}",
        "type": account.type,
        "site_admin": False,
        "avatar_url": f"{site.url}/avatars/{account.id}",
        "gravatar_id": "",
        "url": url,
        "html_url": f"{site.url}/{quote(account.login)}",
        **links.expand(url, links.USER),
    }


def profile(site: Site, account: User) -> Json:
    return {
        **user(site, account),
        **dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio")),
        **dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0),
        **dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z"),
    }


def organization(site: Site, account: User) -> Json:
    url = f"{site.url}/orgs/{account.login}"
    return {
        "login": account.login,
        "id": account.id,
        "node_id": f"O_{account.id}",
        "description": None,
        "avatar_url": f"{site.url}/avatars/{account.id}",
        "url": url,
        **links.expand(url, links.ORGANIZATION),
    }


def repository(repo: Repository) -> Json:
    return {
        "id": repo.id,
        "node_id": f"R_{repo.id}",
        "name": repo.name,
        "full_name": repo.full_name,
        "owner": user(repo.site, repo.owner),
        "private": repo.private,
        "visibility": "private" if repo.private else "public",
        "default_branch": repo.default_branch,
        "url": repo.url,
        "html_url": repo.html_url,
        "clone_url": repo.clone_url,
        "svn_url": repo.html_url,
        "git_url": f"git://github.invalid/{repo.full_name}.git",
        "ssh_url": f"git@github.invalid:{repo.full_name}.git",
        "created_at": repo.created_at,
        "updated_at": repo.created_at,
        "pushed_at": repo.pushed_at,
        "topics": [],
        **dict.fromkeys(("open_issues", "open_issues_count"), sum(each.state == "open" for each in repo.issues)),
        **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
        **dict.fromkeys(("size", "forks", "forks_count", "stargazers_count", "watchers", "watchers_count"), 0),
        **dict.fromkeys(("fork", "archived", "disabled", "is_template", "has_discussions", "has_pages"), False),
        **dict.fromkeys(("has_issues", "has_projects", "has_wiki", "has_downloads"), True),
        **links.expand(repo.url, links.REPOSITORY),
    }


def reaction(site: Site, given: Reaction) -> Json:
    return {
        "id": given.id,
        "node_id": f"REA_{given.id}",
        "user": user(site, given.user),
        "content": given.content,
        "created_at": given.created_at,
    }


def label(repo: Repository, name: str) -> Json:
    number = repo.id + zlib.crc32(name.lower().encode())
    return {
        "id": number,
        "node_id": f"LA_{number}",
        "url": f"{repo.url}/labels/{quote(name)}",
        "name": name,
        "color": "ededed",
        "default": False,
        "description": None,
    }


def comment(post: Comment) -> Json:
    url = f"{post.repository.url}/issues/comments/{post.id}"
    return {
        **_post(post),
        "node_id": post.node_id,
        "url": url,
        "html_url": post.html_url,
        "issue_url": f"{post.repository.url}/issues/{post.issue.number}",
        "performed_via_github_app": None,
        "reactions": _reactions(post, url),
    }


def issue(post: Issue) -> Json:
    url = f"{post.repository.url}/issues/{post.number}"
    shape = {
        **_thread(post),
        "node_id": post.node_id,
        "url": url,
        "repository_url": post.repository.url,
        "comments": len(post.comments),
        "state_reason": None,
        "reactions": _reactions(post, url),
        **links.expand(url, links.ISSUE),
    }
    if request := post.as_pull():
        shape |= {"draft": request.draft, "pull_request": _pull_reference(request)}
    return shape


def listed_pull(post: Pull) -> Json:
    """Returns a pull request as a list gives it: without the counts, and without whether it can be merged."""
    repo, reference = post.repository, _pull_reference(post)
    related = {
        "issue": f"{repo.url}/issues/{post.number}",
        "comments": f"{repo.url}/issues/{post.number}/comments",
        "commits": f"{reference['url']}/commits",
        "review_comments": f"{reference['url']}/comments",
        "review_comment": f"{repo.url}/pulls/comments{{/number}}",
        "statuses": f"{repo.url}/statuses/{post.head_sha}",
    }
    hrefs = {"self": reference["url"], "html": post.html_url, **related}
    return {
        **_thread(post),
        **reference,
        "node_id": post.node_id,
        "draft": post.draft,
        "head": _branch(post.head_repository, post.head, post.head_sha),
        "base": _branch(repo, post.base, post.base_sha),
        "merge_commit_sha": post.merge_commit_sha,
        "auto_merge": _auto_merge(post),
        "requested_reviewers": [user(post.site, each) for each in post.requested_reviewers],
        "requested_teams": [],
        "_links": {name: {"href": href} for name, href in hrefs.items()},
        **{f"{name}_url": href for name, href in related.items()},
    }


def pull(post: Pull) -> Json:
    changes = post.repository.bare.changes(post.base_sha, post.head_sha)
    return {
        **listed_pull(post),
        "merged": post.merged_by is not None,
        "merged_by": user(post.site, post.merged_by) if post.merged_by else None,
        "mergeable": None,
        "rebaseable": None,
        "mergeable_state": "unknown",
        "maintainer_can_modify": post.maintainer_can_modify,
        "comments": len(post.comments),
        "review_comments": 0,
        "commits": post.repository.bare.commits_between(post.base_sha, post.head_sha),
        "additions": sum(added for added, _ in changes),
        "deletions": sum(removed for _, removed in changes),
        "changed_files": len(changes),
    }


def _auto_merge(post: Pull) -> Json | None:
    if not post.auto_merge_by:
        return None
    commit = {"merge_method": "squash", "commit_title": post.title, "commit_message": post.body}
    return {"enabled_by": user(post.site, post.auto_merge_by), **commit}


def _post(post: Post) -> Json:
    return {
        "id": post.id,
        "user": user(post.site, post.user),
        "body": post.body,
        "author_association": "OWNER" if post.user == post.repository.owner else "NONE",
        "created_at": post.created_at,
        "updated_at": post.updated_at,
    }


def _thread(post: Issue) -> Json:
    assignees = [user(post.site, each) for each in post.assignees]
    return {
        **_post(post),
        "body": post.body or None,
        "number": post.number,
        "title": post.title,
        "state": post.state,
        "closed_at": post.closed_at,
        "html_url": post.html_url,
        "locked": False,
        "labels": [label(post.repository, name) for name in post.labels],
        "assignees": assignees,
        "assignee": assignees[0] if assignees else None,
        **dict.fromkeys(("milestone", "active_lock_reason")),
    }


def _reactions(post: Post, url: str) -> Json:
    given = [each.content for each in post.reactions]
    return {"url": f"{url}/reactions", "total_count": len(given), **{name: given.count(name) for name in REACTIONS}}


def _pull_reference(post: Pull) -> Json:
    return {
        "url": f"{post.repository.url}/pulls/{post.number}",
        "html_url": post.html_url,
        "diff_url": f"{post.html_url}.diff",
        "patch_url": f"{post.html_url}.patch",
        "merged_at": post.closed_at if post.merged_by else None,
    }


def _branch(repo: Repository, name: str, sha: str) -> Json:
    owner = user(repo.site, repo.owner)
    return {"label": f"{repo.owner.login}:{name}", "ref": name, "sha": sha, "user": owner, "repo": repository(repo)}
