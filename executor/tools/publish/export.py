"""Taking the commits of a worker's clone to the host."""

import re
import shlex

from executor.git import bundle
from executor.git.command import resolve
from executor.publishing import submission
from executor.workspace.workspace import Workspace
from superagent.config.causes import Cause
from superagent.config.text import last
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.speech.wording import WhyUnpublished

BUNDLE = "commits.bundle"
BUNDLE_SECONDS = 300
NO_BUNDLE = 3

# git makes no empty bundle, so a HEAD that the repository has already gets an exit code of its own.
EXPORT = """
set -e
git rev-parse --verify HEAD
git status --short | head -n 20
[ -n "$(git rev-list -n 1 HEAD --not --remotes=origin)" ] || exit {no_bundle}
rm -f {bundle} {bundle}.lock
git bundle create --quiet {bundle} HEAD --not --remotes=origin
"""


def take_commits(workspace: Workspace) -> tuple[str, str]:
    """Take the clone's commits to the host. Returns its HEAD, and the list of uncommitted changes."""
    path = shlex.quote(str(workspace.sandbox.layout.exchange / BUNDLE))
    done = workspace.sandbox.run(EXPORT.format(no_bundle=NO_BUNDLE, bundle=path), timeout_seconds=BUNDLE_SECONDS)
    head, _, uncommitted = done.output.partition("\n")
    directory, origin = workspace.directory, workspace.repository.mirror
    if done.code == NO_BUNDLE and re.fullmatch(r"[0-9a-f]{40,64}", head) and resolve(origin, head):
        return head, uncommitted
    if done.code != 0:
        raise KeptBack(Cause(WhyUnpublished.NOT_BUNDLED(), last(done.output, 500)), submission.REDO)
    try:
        return bundle.receive(
            directory.exchange / BUNDLE, workspace.lease, kept=directory.kept, mirror=origin
        ), uncommitted
    except bundle.BadBundle as error:
        raise KeptBack(Cause(WhyUnpublished.BAD_BUNDLE(), error), submission.REDO) from error
