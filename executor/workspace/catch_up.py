"""Moving a clone to what its branch holds now, so that the worker does not build on what people have removed.

It changes nothing that would need a decision. `publish` applies its own rule to whatever the clone then holds.
"""

from executor.git.authorship import Versions
from executor.git.command import is_ancestor
from executor.publishing.route import Route
from executor.sandbox.session import Sandbox

SECONDS = 900
MOST_UNPUBLISHED = 500
HISTORY = f"git rev-list --first-parent --max-count={MOST_UNPUBLISHED} HEAD"
# A rebase would turn what a merge brought along into commits of the worker's.
MOVE = """
set -e
{fetch}
git symbolic-ref --quiet HEAD
[ ! -e "$(git rev-parse --git-path MERGE_HEAD)" ]
if [ "$(git rev-parse HEAD)" = {old} ]; then exec git reset --quiet --keep {new}; fi
[ -z "$(git rev-list --merges {old}..HEAD)" ]
git -c core.hooksPath=/dev/null rebase --quiet --no-autostash --onto {new} {old} || {{ git rebase --abort; exit 1; }}
"""
REMOVED = (
    "Your clone stood on {old}, which {place} no longer has. Take what is gone as unwanted: those commits are never "
    "published again. If a person asks to have a change back, make it as a new commit. {outcome}"
)
MOVED = "Your clone has been moved to {new}, with your unpublished commits on top. Read files again before you edit."
NOT_MOVED = "Your clone could not be moved. `publish` will put only your own commits on {new}, or say what conflicts."


def run(sandbox: Sandbox, route: Route, *, base_branch: str) -> str | None:
    """Returns a note for the worker if people have removed commits that its clone had."""
    to, versions = route.destination, Versions(route.destination.kept)
    own, on_branch = versions.own(), set(to.on_branch)
    listed = sandbox.run(HISTORY, timeout_seconds=SECONDS)
    history, off_branch = listed.output.split() if listed.code == 0 else [], to.removed_from_branch(own)
    for old in history:
        if old in on_branch:
            if old == history[0] != to.tip and to.tip not in own:  # a colleague has added commits
                _move(sandbox, route, old, to.onto)
            return None
        if pushed := next((each for each in versions.of(old) if each in on_branch), None):
            _move(sandbox, route, old, to.onto if old == history[0] else pushed)
            return None
        is_off_base = old in to.removed_from_base
        if is_off_base or off_branch.intersection(versions.of(old)):
            new, place = (to.base, f"`{base_branch}`") if is_off_base else (to.onto, "the pull request's branch")
            outcome = MOVED if _move(sandbox, route, old, new) else NOT_MOVED
            return REMOVED.format(place=place, old=old, outcome=outcome.format(new=new))
        if is_ancestor(to.kept, old, to.base):
            return None
    return None


def _move(sandbox: Sandbox, route: Route, old: str, new: str) -> bool:
    return sandbox.run(MOVE.format(fetch=route.fetch, old=old, new=new), timeout_seconds=SECONDS).code == 0
