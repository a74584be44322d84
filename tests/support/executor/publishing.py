"""These script a worker's commits, and check that the host refused to publish them."""

import re

from tests.support.model_scripts import shell

WORKFLOW = "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml"


def committing(*commands):
    return shell(" && ".join(f"{command} && git add -A && git commit -qm Change" for command in commands))


def do_as_told(call):
    """Run the command that the last result names."""
    return shell(re.search("`(git .*?)`", call.results[-1])[1])


def meanwhile(act, reply):
    """A step before which people do something."""

    def step(call):
        act()
        return reply

    return step


def files_on(repository, ref):
    return set(repository.bare.git("ls-tree", "-r", "--name-only", ref).split())


def log_of(repository, commits, form="%an: %s"):
    """The commits, oldest first."""
    return repository.bare.git("log", "--reverse", "--topo-order", f"--format={form}", commits).splitlines()


def assert_kept_back(world, why):
    assert world.repository.branches() == ["main"]
    assert world.ticket.stage == "person/blocked"
    [said] = world.said
    assert why in said
