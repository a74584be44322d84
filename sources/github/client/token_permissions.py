"""What an App's token may do. Each token is made for one repository and one purpose."""

from enum import StrEnum


class TokenUse(StrEnum):
    FETCH = "fetch"
    PUSH = "push"
    API = "api"
    MUTATE = "mutate"
    MEMBERS = "members"
    RERUN = "rerun"


_API = {
    "metadata": "read",
    "contents": "read",
    "issues": "write",
    "pull_requests": "write",
    "checks": "read",
    "statuses": "read",
    "actions": "read",
}
NEEDED = {
    TokenUse.FETCH: {"contents": "read"},
    # The manifest does not ask for workflows. A team that lets the agent change them grants it by hand.
    TokenUse.PUSH: {"contents": "write", "workflows": "write"},
    TokenUse.API: _API,
    # GitHub wants write access to the contents for marking a pull request ready and for resolving a review thread.
    TokenUse.MUTATE: {"contents": "write", "pull_requests": "write"},
    TokenUse.MEMBERS: {"metadata": "read", "members": "read"},
    TokenUse.RERUN: {"metadata": "read", "actions": "write"},
}
APP_PERMISSIONS = _API | {"contents": "write", "actions": "write"}


def narrowed(purpose: TokenUse, granted: dict[str, str]) -> dict[str, str]:
    """Returns what to ask for. GitHub refuses more than was granted, and an empty request would give everything."""
    wanted = NEEDED[purpose].items()
    allowed = {name: "read" if granted[name] == "read" else level for name, level in wanted if name in granted}
    return allowed or {"metadata": "read"}
