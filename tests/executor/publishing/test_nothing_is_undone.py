"""A worker's commits, mixed at random with people's pushes, force-pushes, renames and edits, over real git.

By default it plays the seeds that reach the rarest cases. `UNDO_SEEDS=0-49` plays a range.
"""

import os
import random
import re
from itertools import count

import pytest

from superagent.demo.standins.model import tool
from tests.support.executor.publishing import files_on, log_of
from tests.support.model_scripts import ASK, shell

FIRST, _, LAST = os.environ.get("UNDO_SEEDS", "").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1) if FIRST else [10, 36, 51]
ROUNDS = 7


class Team:
    """People, who remember what they did. Each commit adds one file, which is named for its author and its message."""

    def __init__(self, world, dice):
        self.world, self.repository, self.dice, self.numbers = world, world.repository, dice, count()
        self.removed, self.notes, self.title = set(), [], None

    @property
    def base(self):
        return self.repository.default_branch

    @property
    def pull(self):
        return next(iter(self.repository.pulls), None)

    def act(self):
        acts = [self.push_to_base, self.purge_base, self.purge_base, self.rename_base]
        if self.pull:
            acts += [self.push_to_branch, self.remove_from_branch, self.remove_from_branch, self.edit]
        self.dice.choice(acts)()

    def push(self, branch):
        name = f"alice-{next(self.numbers)}"
        self.repository.commit(branch, {name: name}, name, author=self.world.alice)

    def push_to_base(self):
        self.push(self.base)

    def push_to_branch(self):
        self.push(self.pull.head)

    def purge_base(self):
        """Take one commit out, and make the later ones again."""
        if hers := log_of(self.repository, self.base, "%s")[1:]:
            gone, *later = hers[self.dice.randrange(len(hers)) :]
            self.repository.force_push(self.base, f"{self.base}~{len(later) + 1}")
            self.removed.add(gone)
            for name in later:
                self.repository.commit(self.base, {name: name}, f"{name}", author=self.world.alice)

    def remove_from_branch(self):
        branch = self.pull.head
        if len(log_of(self.repository, f"{self.base}..{branch}")) > 1:
            before = files_on(self.repository, branch)
            self.repository.force_push(branch, f"{branch}~")
            self.removed |= before - files_on(self.repository, branch) - files_on(self.repository, self.base)

    def rename_base(self):
        self.repository.rename_branch(self.base, f"main-{next(self.numbers)}")

    def edit(self):
        self.title = self.dice.choice([self.title, f"Her title {next(self.numbers)}"])
        self.notes.append(f"Her note {next(self.numbers)}.")
        self.pull.edit(self.world.alice, self.title, f"{self.pull.body}\r\n{self.notes[-1]}")


def check(team, before, old_tip):
    """Hold what a publication did against the branch as people had left it."""
    repository, pull = team.repository, team.pull
    if not pull:
        return
    in_base, now = files_on(repository, team.base), files_on(repository, pull.head)
    assert (repository.pulls, pull.base) == ([pull], team.base)
    assert not (now - before - in_base) & team.removed, "something that a person removed is back"
    added = f"{old_tip}..{pull.head}" if old_tip else pull.head
    for line in repository.bare.git("log", "--no-merges", "--format=%H %an", added, f"^{team.base}").splitlines():
        sha, author = line.split()
        changed = repository.bare.git("diff-tree", "--no-commit-id", "--name-only", "-r", sha).split()
        assert (author, [name for name in changed if not name.startswith("agent")]) == ("acme-agent", [])
    if old_tip:
        lost = log_of(repository, f"{pull.head}..{old_tip}", "%s")
        assert {name for name in lost if name.startswith("alice")} <= team.removed | in_base, "a commit of hers is lost"
    assert pull.title == (team.title or pull.title)
    assert [pull.body.count(note) for note in team.notes] == [1] * len(team.notes)


def worker(team, dice, outcomes):
    """Yields the worker's steps, and is sent the result of each."""
    wanted = set()
    for number in range(ROUNDS):
        if dice.random() < 0.4:
            team.act()
            yield ASK
        name = f"agent-{number}"
        wanted.add(name)
        yield shell(f"echo {name} > {name} && git add -A && git commit -qm {name}")
        habits = [
            f"git merge --no-edit origin/{team.base}",
            f"git rebase origin/{team.base}",
            "git pull --no-rebase --no-edit origin $(git branch --show-current)",
            "git rebase --force-rebase --exec 'git commit -q --amend -m reworded' HEAD~2",
            *["true"] * 4,
        ]
        yield shell(f"git fetch -qp; {dice.choice(habits)} || git rebase --abort || git merge --abort")
        for _ in range(dice.randint(0, 2)):
            team.act()
        old_tip = team.pull and team.repository.head(team.pull.head)
        before = files_on(team.repository, old_tip) if old_tip else set()
        result = yield tool("publish", title=f"Title {number}", body=f"Round {number}.")
        check(team, before, old_tip)
        outcomes.append(result)
        if result.startswith("Published"):
            assert wanted - team.removed <= files_on(team.repository, team.pull.head), "a worker's commit is lost"
            assert f"Round {number}." in team.pull.body
        else:
            yield shell(re.search("`(git fetch.*?)`", result)[1])
            wanted.discard(name)
    yield tool("report", status="ready", summary="Done.")


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_removed_returns_nothing_of_theirs_is_lost_and_no_edit_is_overwritten(world, seed):
    dice, outcomes, failures = random.Random(seed), [], []
    team = Team(world, dice)
    for _ in range(3):
        team.push_to_base()
    steps = worker(team, dice, outcomes)

    def step(call):
        try:
            return steps.send(call.results[-1] if call.results else None)
        except Exception as failure:  # noqa: BLE001 - the model's thread would hide it
            failures.append(failure)
            return tool("report", status="failed", summary="The test failed.")

    world.run(*[step] * 10 * ROUNDS)
    while world.ticket.question:
        world.write("Go on.")
    if failures:
        raise AssertionError(outcomes) from failures[0]
    assert len(outcomes) == ROUNDS
    assert sum(each.startswith("Published") for each in outcomes) > ROUNDS // 2, outcomes
