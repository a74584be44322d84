"""Turning a worker's HEAD into a commit that the host may push: taken out, checked, kept, and made the agent's."""

import shlex
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from executor.git import authorship, bundle, mirror, push_guard
from executor.git.bundle import ReceivedCommits
from executor.git.command import GitError, is_ancestor, resolve
from executor.workspace.ready_clone import Workspace
from superagent.config.causes import Cause
from superagent.config.redaction import known_secrets
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech.wording import WhyUnpublished

BUNDLE = "commits.bundle"
REDO = (
    "Publish other commits in their place, or report `blocked`. Every unpublished commit is checked, so undoing the "
    "change in a later one does not help: `git reset --soft` to before it, and commit again without it."
)
TELL = "Report `blocked` with this reason, and say what you would change."


class KeptBack(Exception):
    """The commits may not be published. The message is for a person, and the remedy for the worker."""

    def __init__(self, reason: str, remedy: str = REDO) -> None:
        super().__init__(reason)
        self.remedy = remedy


def check_and_keep(workspace: Workspace, ticket: Ticket) -> str:
    """Take in the bundle that the sandbox wrote, and return the commit to push. Raises KeptBack."""
    origin, directory, forge = workspace.repository.mirror, workspace.directory, ticket.mandate.forge()
    with tempfile.TemporaryDirectory(dir=directory.root) as scratch:
        try:
            received = bundle.receive(directory.exchange / BUNDLE, scratch=Path(scratch), mirror=origin)
        except bundle.BadBundle as error:
            raise KeptBack(Cause(WhyUnpublished.BAD_BUNDLE(), error)) from error
        foreign = _foreign(received, ticket, origin)
        _check(received, foreign, ticket, forge.settings.protected_paths)
        bundle.keep(received, kept=directory.kept, mirror=origin)
    try:
        return authorship.reauthor(replace(received, repository=directory.kept), forge.committer(), foreign=foreign)
    except GitError as error:
        raise KeptBack(Cause(WhyUnpublished.NOT_SIGNED(), error), TELL) from error


def _foreign(received: ReceivedCommits, ticket: Ticket, origin: Path) -> tuple[str, ...]:
    """Returns the heads of the Ticket's original pull request that the commits build on and that no branch has."""
    if not (ticket.pull_branch or ticket.why_separate):
        return ()
    heads = {ticket.base_sha, resolve(origin, mirror.HEAD.format(ticket.id))}
    built_on = (head for head in heads if head and is_ancestor(received.repository, head, received.sha))
    return tuple(head for head in built_on if not received.is_upstream(head))


def _check(received: ReceivedCommits, foreign: tuple[str, ...], ticket: Ticket, protected: tuple[str, ...]) -> None:
    if foreign and ticket.pull_branch:
        onto = shlex.quote(f"origin/{ticket.pull_branch}")
        raise KeptBack(
            WhyUnpublished.BRANCH_REWRITTEN(branch=ticket.pull_branch),
            f"Move your commits (`git fetch origin && git rebase --onto {onto} {ticket.base_sha}`) and publish again.",
        )
    if foreign and ticket.is_unasked:
        raise KeptBack(WhyUnpublished.FORKS_COMMITS(), "Report `dropped`.")
    objection_to = partial(push_guard.objection, protected_paths=protected)
    for head in foreign:
        if objection := objection_to(replace(received, sha=head), secrets=known_secrets()):
            raise KeptBack(Cause(WhyUnpublished.CARRIES_OTHERS(), objection), TELL)
    if objection := objection_to(received, secrets=known_secrets()):
        raise KeptBack(objection)
