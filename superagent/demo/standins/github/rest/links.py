"""The `*_url` fields that GitHub attaches to its objects, as paths below each object's own URL."""


def expand(url: str, paths: dict[str, str]) -> dict[str, str]:
    return {f"{name}_url": f"{url}/{path}" for name, path in paths.items()}


def _plain(*names: str) -> dict[str, str]:
    return {name: name for name in names}


USER = {
    **_plain("followers", "received_events", "repos", "subscriptions"),
    "events": "events{/privacy}",
    "following": "following{/other_user}",
    "gists": "gists{/gist_id}",
    "organizations": "orgs",
    "starred": "starred{/owner}{/repo}",
}

ORGANIZATION = {
    **_plain("events", "hooks", "issues", "repos"),
    "members": "members{/member}",
    "public_members": "public_members{/member}",
}

ISSUE = {**_plain("comments", "events", "timeline"), "labels": "labels{/name}"}

REPOSITORY = {
    **_plain("contributors", "deployments", "downloads", "events", "forks", "hooks", "languages", "merges"),
    **_plain("stargazers", "subscribers", "subscription", "tags", "teams"),
    "archive": "{archive_format}{/ref}",
    "assignees": "assignees{/user}",
    "blobs": "git/blobs{/sha}",
    "branches": "branches{/branch}",
    "collaborators": "collaborators{/collaborator}",
    "comments": "comments{/number}",
    "commits": "commits{/sha}",
    "compare": "compare/{base}...{head}",
    "contents": "contents/{+path}",
    "git_commits": "git/commits{/sha}",
    "git_refs": "git/refs{/sha}",
    "git_tags": "git/tags{/sha}",
    "issue_comment": "issues/comments{/number}",
    "issue_events": "issues/events{/number}",
    "issues": "issues{/number}",
    "keys": "keys{/key_id}",
    "labels": "labels{/name}",
    "milestones": "milestones{/number}",
    "notifications": "notifications{?since,all,participating}",
    "pulls": "pulls{/number}",
    "releases": "releases{/id}",
    "statuses": "statuses/{sha}",
    "trees": "git/trees{/sha}",
}
