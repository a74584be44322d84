"""Steps that tests take with the one pull request of a `World`."""

from superagent.core.tickets.models import PullRequest
from superagent.work.wake import wake


def fail_check(world, name="tests"):
    """A check fails on the head. Nothing runs yet."""
    [pull] = world.repository.pulls
    world.repository.ci.run(pull.head_sha, name, "failure")


def reread(world):
    wake("reread", PullRequest.objects.get().id)
    world.work()
