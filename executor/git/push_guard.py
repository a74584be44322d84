"""What keeps commits from being pushed. Every new commit is looked at: a secret added and removed again still leaks."""

from collections.abc import Mapping, Sequence

from executor.git import scan_commits
from executor.git.bundle import ReceivedCommits
from superagent.core.tickets.speech.wording import WhyUnpublished


def objection(received: ReceivedCommits, *, protected_paths: Sequence[str], secrets: Mapping[str, str]) -> str | None:
    """Returns why these commits must not go out, worded for a person, or None. `secrets` gives each one's name."""
    # Secrets first: the other objections quote a path, which could hold one.
    try:
        if leak := scan_commits.first_leak(received, secrets):
            return WhyUnpublished.HOLDS_A_SECRET(leak=leak)
    except scan_commits.TooLargeToScan as error:
        return WhyUnpublished.TOO_LARGE_TO_SCAN(excess=error)
    if path := next((path for path in _changed_paths(received) if _is_protected(path, protected_paths)), None):
        return WhyUnpublished.PROTECTED_PATH(path=path)
    if pasted := scan_commits.first_pasted_mask(received, secrets):
        return WhyUnpublished.HOLDS_A_MASK(path=pasted[0], key=pasted[1])
    return None


def _is_protected(path: str, protected_paths: Sequence[str]) -> bool:
    """Whether the path is at, under or above a protected path: a link in a parent's place redirects what is below."""
    changed = f"{path.casefold()}/"
    protected = [f"{each.casefold().removeprefix('./').strip('/')}/" for each in protected_paths]
    return any(changed.startswith(each) or each.startswith(changed) for each in protected)


def _changed_paths(received: ReceivedCommits) -> list[str]:
    # For a merge, --remerge-diff lists only what differs from git's own merge of its parents: what came with the
    # default branch is not ours. It passes over merges of three parents or more, which are compared with their first.
    paths: list[str] = []
    for commits in (["--max-parents=2", "--remerge-diff"], ["--min-parents=3", "--diff-merges=first-parent"]):
        with received.listing("log", *commits, "--format=", "--name-only", "--no-renames", "--root", "-z") as out:
            paths += out.read().decode(errors="replace").split("\0")
    return [path.lstrip("\n") for path in paths if path.strip("\n")]
