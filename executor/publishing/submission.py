"""Turning a worker's HEAD into a commit that the host may push, or saying why there is none and what would help."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from executor.git import large_files, own_commits, push_guard
from executor.git.authorship import Author
from executor.git.bundle import ReceivedCommits
from executor.git.command import GitError, is_ancestor, rev_list
from executor.git.destination import Destination
from executor.git.own_commits import Assembled
from executor.publishing.route import Route
from superagent.config.causes import Cause
from superagent.config.redaction import known_secrets
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech.wording import WhyUnpublished

REDO = (
    "Publish other commits in their place, or report `blocked`. Every unpublished commit is checked, so undoing the "
    "change in a later one does not help: `git reset --soft` to before it, and commit again without it."
)
TELL = "Report `blocked` with this reason, and say what you would change."
MERGE = "Run `{fetch} && git merge --no-edit {onto}`, resolve the conflicts, commit, and publish again."
REBASE = (
    "Someone has removed commits that yours stand on, and those must not come back. Run `{fetch} && git rebase --onto "
    "{onto} {cut}`, resolve the conflicts without restoring what was removed, and publish again."
)
START_OVER = (
    "Note your HEAD, run `{fetch} && git reset --hard {onto}`, make your own change again as new commits on top "
    "(cherry-pick only commits that you wrote and that are not published), and publish again."
)
NO_REWORDING = "If only a rewrite would help, as with a commit's message, report `blocked` and say what to change."


def assemble(ticket: Ticket, route: Route, head: str) -> Assembled:
    """Returns the worker's own commits on what the repository holds now, under the agent's name. Raises KeptBack."""
    if route.fork and ticket.is_unasked:
        raise KeptBack(WhyUnpublished.FORKS_COMMITS(), "Report `dropped`.")
    to = route.destination
    if to.tip and to.carried and not is_ancestor(to.kept, to.carried, head):
        to = replace(to, carried=None)  # an approval is of one head, and not of the commits that led to it
    with _explained(ticket, route):
        return own_commits.assemble(head, to, _author(ticket, to))


def merge_base_into(sha: str, ticket: Ticket, route: Route) -> str:
    with _explained(ticket, route):
        author = _author(ticket, route.destination)
        return own_commits.with_base_merged(sha, route.destination, author, base_branch=ticket.base_branch)


def guard(ticket: Ticket, to: Destination, sha: str) -> None:
    """Put all that the repository would gain through the push guard. Raises KeptBack."""
    protected, new = ticket.mandate.forge().settings.protected_paths, ReceivedCommits(to.kept, sha, to.live)
    if to.carried and is_ancestor(to.kept, to.carried, sha):
        theirs = replace(new, sha=to.carried)
        if objection := push_guard.objection(theirs, protected_paths=protected, secrets=known_secrets()):
            raise KeptBack(Cause(WhyUnpublished.CARRIES_OTHERS(), objection), TELL)
        new = replace(new, upstream=(*to.live, to.carried))
    if objection := push_guard.objection(new, protected_paths=protected, secrets=known_secrets()):
        raise KeptBack(objection, REDO)
    if path := large_files.first_new(new):
        raise KeptBack(WhyUnpublished.BELONGS_IN_LFS(path=path), REDO)


def _author(ticket: Ticket, to: Destination) -> Author:
    return Author(to.kept, ticket.mandate.forge().committer())


@contextmanager
def _explained(ticket: Ticket, route: Route) -> Iterator[None]:
    to, name = route.destination, route.fork.branch if route.fork and route.suggests else route.branch
    start_over = START_OVER.format(fetch=route.fetch, onto=to.onto)
    try:
        yield
    except own_commits.DoesNotApply as conflict:
        remedy = (REBASE if conflict.cut else MERGE).format(fetch=route.fetch, onto=conflict.onto, cut=conflict.cut)
        # A rebase would turn what a merge brought along into commits of the worker's.
        if conflict.cut and rev_list(to.kept, [conflict.head], "--merges", without=[conflict.cut, to.base]):
            remedy = START_OVER.format(fetch=route.fetch, onto=conflict.onto)
        branch = ticket.base_branch if conflict.onto == to.base else name
        raise KeptBack(WhyUnpublished.DOES_NOT_APPLY(branch=branch), remedy) from conflict
    except own_commits.RewritesOthers as error:
        reason = WhyUnpublished.NOT_MINE_TO_REWRITE(branch=name)
        raise KeptBack(reason, f"{start_over} {NO_REWORDING}") from error
    except own_commits.BringsBack as error:
        raise KeptBack(WhyUnpublished.BRINGS_BACK(sha=error.commit), start_over) from error
    except GitError as error:
        raise KeptBack(Cause(WhyUnpublished.NOT_SIGNED(), error), TELL) from error
