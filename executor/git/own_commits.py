"""The one rule for what goes out: exactly the worker's own commits, on what the repository holds now.

A commit is the worker's if the mirror never had it and it is no copy of a removed one. Whatever people have removed is
left out, and the worker's commits on top of it are applied anew. The branch is rewritten only while it holds nothing
but the agent's commits.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from executor.git import copies, merge_trees
from executor.git.authorship import HOSTS_MERGE, Author
from executor.git.command import git, is_ancestor, present_in, rev_list
from executor.git.destination import Destination
from executor.git.merge_trees import Conflict, tree_of

BOUNDARY = "-"  # how git marks a parent that is outside the commits asked for


@dataclass(frozen=True)
class Assembled:
    sha: str
    left_out: tuple[str, ...] = ()  # the commits of the worker's history that did not go along


class DoesNotApply(Exception):
    """The worker's commits conflict with `onto`. `cut` is the newest commit under `head` that may not go along."""

    def __init__(self, *, onto: str, cut: str | None = None, head: str | None = None) -> None:
        self.onto, self.cut, self.head = onto, cut, head


class RewritesOthers(Exception):
    """The worker has changed or dropped commits of a branch that is not the agent's alone."""


class BringsBack(Exception):
    """A commit that may not go along is so tied to the others that the host cannot leave it out."""

    def __init__(self, commit: str) -> None:
        self.commit = commit


def assemble(head: str, destination: Destination, author: Author) -> Assembled:
    """Returns the commit to push for the worker's `head`. Given its own result, it returns that again."""
    return _Assembly(head, destination, author).run()


class _Assembly:
    def __init__(self, head: str, destination: Destination, author: Author) -> None:
        self._head, self._to, self._author, self._kept = head, destination, author, destination.kept
        self._own = author.versions.own()
        self._on_branch = set(destination.on_branch)
        others = self._on_branch - self._own - destination.removed_from_base
        self._may_rewrite = destination.is_own_branch and not others
        self._off_base = destination.removed_from_base - (set() if self._may_rewrite else self._on_branch)
        self._off_branch = destination.removed_from_branch(self._own)
        self._workers: set[str] = set()  # the worker's unpublished commits, as it made them
        self._new: dict[str, str] = {}  # what stands in each commit's place
        self._left_out: dict[str, str] = {}  # the same for a commit that is left out, as the worker can fetch it
        self._trees: dict[str, str] = {}  # of the commits that have been listed or made

    def run(self) -> Assembled:
        to = self._to
        history = self._history(self._head, without=to.base)
        out = self._already_out(history)
        try:
            if self._may_rewrite and self._on_branch & self._own & set(out.values()):
                self._bring_branch_up_to_date()
            self._place(history, out)
        except Conflict:
            raise self._conflict_over_removed() from None
        sha = self._on_current_tip(self._image(self._head))
        if self._left_out or self._off_base or self._off_branch:
            added = rev_list(self._kept, [sha], without=[to.base, to.tip])
            if back := next((each for each in added if each in self._off_base or each in self._off_branch), None):
                raise BringsBack(back)
        return Assembled(sha, tuple(self._left_out))

    def _history(self, tip: str | None, *, without: str) -> dict[str, list[str]]:
        """Returns each commit's parents, with parents listed before their children."""
        options = ("--reverse", "--topo-order", "--boundary", "--no-commit-header", "--format=%m %H %T %P")
        rows = [line.split() for line in rev_list(self._kept, [tip], *options, without=[without])]
        self._trees |= {sha: tree for _, sha, tree, *_ in rows}
        return {sha: parents for mark, sha, _, *parents in rows if mark != BOUNDARY}

    def _tree_of(self, sha: str) -> str:
        return self._trees.get(sha) or tree_of(self._kept, sha)

    def _image(self, sha: str) -> str:
        return self._new.get(sha, sha)

    def _already_out(self, history: Iterable[str]) -> dict[str, str]:
        """Maps each commit to its version that the branch or the base has, even one made with another key."""
        out, known = {}, {sha: self._author.versions.of(sha) for sha in history}
        made = {each for versions in known.values() for each in versions[1:]}
        merged = made - set(rev_list(self._kept, made, without=[self._to.base]))
        for sha, versions in known.items():
            on_branch = (each for each in versions if each in self._on_branch)
            in_base = (each for each in versions[1:] if each in merged)
            if found := next(on_branch, None) or next(in_base, None):
                out[sha] = found
        return out

    def _bring_branch_up_to_date(self) -> None:
        """Remake the published commits that stand on what the base has lost, or that lack the agent's sign-off."""
        for sha, parents in self._history(self._to.tip, without=self._to.base).items():
            if sha in self._off_base:
                self._new[sha] = self._to.base
            elif any(self._image(each) != each for each in parents) or self._author.lacks_sign_off(sha):
                self._apply(sha, parents)

    def _place(self, history: dict[str, list[str]], out: dict[str, str]) -> None:
        to, versions = self._to, self._author.versions
        unpublished = [sha for sha in history if sha not in out]
        fetched = present_in(to.mirror, unpublished)
        homeless = to.on_no_branch(fetched, self._own)
        workers = {sha for sha in unpublished if sha not in fetched or sha in self._own}
        removed = self._off_base | self._off_branch | homeless
        self._workers = workers - removed
        originals = copies.originals_of(self._kept, self._workers, removed)
        originals |= copies.originals_of(self._kept, self._workers, to.in_forks() - self._own, strictly=True)
        self._refuse_copies_of_the_base(self._workers - set(originals))
        for sha, parents in history.items():
            if sha in self._off_base:
                self._leave_out(sha, to.base)
            elif sha in out:
                self._new[sha] = self._image(out[sha])
            elif self._off_branch.intersection(versions.of(sha)):
                self._leave_out(sha, to.onto)
            elif sha in homeless or sha in originals:
                if sha in originals and not copies.is_same_change(self._kept, sha, originals[sha]):
                    raise BringsBack(originals[sha])
                self._leave_out(sha, to.onto)
                self._new[sha] = self._image(parents[0]) if parents else to.onto
            elif sha in workers:
                self._apply(sha, parents)

    def _refuse_copies_of_the_base(self, commits: set[str]) -> None:
        """An amend or a rebase that reached into the base would put someone's commit under the agent's name."""
        lacking = rev_list(self._kept, [self._to.base], without=[self._head]) if commits else []
        if found := copies.originals_of(self._kept, commits, lacking):
            raise BringsBack(min(found.values()))

    def _leave_out(self, sha: str, instead: str) -> None:
        self._left_out[sha], self._new[sha] = instead, self._image(instead)

    def _apply(self, sha: str, parents: list[str]) -> None:
        """Remake one of the worker's commits on what stands in its parents' places. Raises Conflict."""
        original = tree = self._tree_of(sha)
        for parent in parents:
            if self._image(parent) != parent:
                tree = merge_trees.with_change(self._kept, tree, before=parent, after=self._image(parent))
        now = list(dict.fromkeys(map(self._image, parents)))
        has_moved = tree != original or any(each in self._left_out for each in parents) or len(now) < len(parents)
        if has_moved and len(now) > 1:
            independent = git(self._kept, "merge-base", "--independent", *now).split()
            now = [each for each in now if each in independent]
        is_empty = len(now) == 1 and (tree == self._tree_of(now[0]) or self._only_merges(original, parents))
        if is_empty and (len(parents) > 1 or original != self._tree_of(parents[0])):
            self._new[sha] = now[0]  # all that it changed is there already
        else:
            self._new[sha] = self._author.remake(sha, tree=tree, parents=now)
            self._trees[self._new[sha]] = tree

    def _only_merges(self, tree: str, parents: list[str]) -> bool:
        """Whether the tree is what git makes of two parents by itself."""
        try:
            return len(parents) == 2 and tree == merge_trees.merged(self._kept, parents[0], parents[1])
        except Conflict:
            return False

    def _on_current_tip(self, sha: str) -> str:
        """Returns the commit, moved onto whatever the branch has gained, unless the worker meant to rewrite it."""
        to = self._to
        if not (current := to.tip or to.carried) or is_ancestor(self._kept, tip := self._image(current), sha):
            return sha
        history, own = self._history(sha, without=tip), self._author.versions.own()
        lacking = set(rev_list(self._kept, [tip], without=[sha, to.base]))
        known = (own - self._author.versions.own(HOSTS_MERGE)) | self._off_base | {to.start}
        if lacking & known or copies.originals_of(self._kept, self._workers, lacking):
            if self._may_rewrite and to.tip:
                return sha
            raise RewritesOthers
        first_parents = rev_list(self._kept, [sha], "--first-parent", without=[tip])
        if not first_parents:
            return tip
        if not (own.issuperset(first_parents) and history[first_parents[-1]]):
            raise DoesNotApply(onto=current)
        self._new = {history[first_parents[-1]][0]: tip}
        try:
            for each in reversed(first_parents):
                self._apply(each, history[each])
        except Conflict:
            raise DoesNotApply(onto=current) from None
        return self._new[sha]

    def _conflict_over_removed(self) -> DoesNotApply:
        for sha in rev_list(self._kept, [self._head], "--topo-order", without=[self._to.base]):
            if sha in self._off_base:
                return DoesNotApply(onto=self._to.base, cut=sha, head=self._head)
            if sha in self._left_out:
                return DoesNotApply(onto=self._left_out[sha], cut=sha, head=self._head)
        return DoesNotApply(onto=self._to.onto)


def with_base_merged(sha: str, destination: Destination, author: Author, *, base_branch: str) -> str:
    """Returns a merge of the base into the commit."""
    try:
        tree = merge_trees.merged(destination.kept, sha, destination.base)
    except Conflict:
        raise DoesNotApply(onto=destination.base) from None
    return author.merge(tree=tree, parents=[sha, destination.base], message=f"Merge branch '{base_branch}'")
