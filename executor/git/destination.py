"""The branches to which a Ticket's commits are to go: what they hold now, and what people have removed from them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from executor.git.command import git, rev_list
from executor.git.mirror import HEAD

FORKS = HEAD.format("")
BASES = "bases"  # a file and not refs, which would break the repository once the mirror has dropped their commits


@dataclass(frozen=True)
class Destination:
    """One reading of a fresh mirror, which keeps every commit that it ever fetched."""

    mirror: Path
    kept: Path  # the Ticket's repository, which also reads the mirror's objects
    base: str  # the tip of the branch that the pull request goes into
    tip: str | None  # the tip of the branch to push to, if that exists
    start: str  # the commit that the Ticket started from
    is_own_branch: bool = True  # otherwise it is the branch of someone's pull request
    carried: str | None = None  # the head of someone's pull request, whose commits may go along
    former_bases: Collection[str] = ()
    former_tips: Collection[str] = ()
    rewrites: Collection[tuple[str, str]] = ()  # the tips before and after each time that the agent rewrote the branch

    @property
    def onto(self) -> str:
        """The commit that new commits belong on."""
        return self.tip or self.carried or self.base

    @cached_property
    def live(self) -> tuple[str, ...]:
        """The tips of all that the repository holds now."""
        tips = (sha for ref, sha in self._refs if not ref.startswith(FORKS))
        return tuple({*tips, *filter(None, [self.tip])})

    @cached_property
    def on_branch(self) -> list[str]:
        """The commits of the branch that the base lacks, parents first."""
        return rev_list(self.kept, [self.tip], "--reverse", "--topo-order", without=[self.base])

    @cached_property
    def removed_from_base(self) -> set[str]:
        return set(rev_list(self.kept, self.former_bases, without=[self.base]))

    def removed_from_branch(self, own: set[str]) -> set[str]:
        """Returns what others have removed from the branch. Of the agent's `own` commits, it may have replaced some."""
        former = set(rev_list(self.kept, self.former_tips, without=[self.onto, self.base]))
        return former - self.removed_from_base - self._replaced(own)

    def on_no_branch(self, fetched: set[str], own: set[str]) -> set[str]:
        """Returns those of the mirror's commits that none of the repository's branches has now."""
        standing = fetched - self._replaced(own)
        return standing & set(rev_list(self.kept, standing, without=[*self.live, self.carried]))

    def in_forks(self) -> set[str]:
        """Returns the commits of forks that a sandbox could fetch, and that may not go along."""
        heads = (sha for ref, sha in self._refs if ref.startswith(FORKS))
        return set(rev_list(self.kept, heads, without=[*self.live, self.carried]))

    @cached_property
    def _refs(self) -> list[tuple[str, str]]:
        listed = git(self.mirror, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", FORKS)
        return [(ref, sha) for ref, _, sha in (line.partition(" ") for line in listed.split("\n") if line)]

    def _replaced(self, own: set[str]) -> set[str]:
        dropped = (rev_list(self.kept, [old], without=[new, self.onto, self.base]) for old, new in self.rewrites)
        return own.intersection(chain.from_iterable(dropped))


def former_tips_of(mirror: Path, branch: str) -> list[str]:
    """Returns each commit at which the mirror has seen this branch, which must exist. It may forget after 90 days."""
    return git(mirror, "rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--").split()


def bases_seen(kept: Path, base: str) -> list[str]:
    """Note the base's tip, and return the Ticket's earlier ones. The mirror forgets those of a renamed branch."""
    with (kept / BASES).open("a+") as file:
        file.seek(0)
        if base not in (seen := file.read().split()):
            file.write(f"{base}\n")
    return seen
