"""These script a worker's commits, and check that the host refused to publish them."""

from tests.support.model_scripts import shell

WORKFLOW = "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml"


def committing(*commands):
    return shell(" && ".join(f"{command} && git add -A && git commit -qm Change" for command in commands))


def assert_kept_back(world, why):
    assert world.repository.branches() == ["main"]
    assert world.ticket.stage == "person/blocked"
    [said] = world.said
    assert why in said
