"""Bad news about a pull request reaches its reviewer once, and a plain fix is silent."""

import pytest

from superagent.core.tickets.models import Input
from superagent.demo.standins.model import say, tool, tools
from superagent.ops.health import needs_a_person
from tests.support.github.pull_requests import reread
from tests.support.github.reviews import REMARKS, WORDS, resolve
from tests.support.model_scripts import AMEND, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.waiting import until
from tests.support.world import in_thread

pytestmark = pytest.mark.slow


def ready(summary, **more):
    return tool("report", status="ready", summary=summary, **more)


def told(pull):
    """What the agent has written on the pull request, without the opening lines."""
    return [each.body.partition("\n\n")[2] for each in pull.comments if each.user == pull.site.agent]


def fail(world, *names):
    for name in names:
        world.repository.ci.run(world.repository.pulls[0].head_sha, name, "failure")
    world.work()


def test_red_checks_that_the_worker_leaves_are_told_once_and_shown_until_they_are_gone(world, admin_client):
    left, dropped = ready("Both are red, and not by my change."), tool("report", status="dropped", summary="Not mine.")
    world.run(*FIX, left, left, dropped, say("Hm."), say("Hm."), tools(AMEND, PUBLISH, ready("")))
    [pull] = world.repository.pulls
    fail(world, "py3.12", "py3.13")
    reread(world)
    assert told(pull) == ["Both are red, and not by my change.\n\nFailing on the latest commit: `py3.12`, `py3.13`."]
    for page in ("/", f"/tickets/{world.ticket.id}/"):
        assert "py3.13" in admin_client.get(page).text

    for name in ("again", "dropped", "silent"):
        fail(world, name)
        assert (f"`{name}`" in told(pull)[-1], world.ticket.stage) == (True, "person/review")
    assert [each.partition("Failing")[0] for each in told(pull)[1:]] == ["", "Not mine.\n\n", ""]

    fail(world, "fixed")
    [need] = needs_a_person.needs()
    assert (len(told(pull)), len(world.said), need.red_checks, need.summary) == (4, 1, [], "The typo is fixed.")


def test_check_that_fails_anew_is_told_again_but_not_a_repeated_status_or_a_head_that_github_still_shows(world):
    world.run(*FIX, ready(""), ready(""), tools(AMEND, PUBLISH, ready("")))
    [pull] = world.repository.pulls
    for state in ("failure", "failure", "success", "failure"):
        world.repository.ci.status(pull.head_sha, "coverage", state, "Too low")
        world.work()
    assert (told(pull), len(world.worker_calls)) == (["Failing on the latest commit: `coverage`."] * 2, len(FIX) + 2)

    pull.lags = True
    fail(world, "tests")
    assert (world.repository.head(pull.head) != pull.head_sha, len(told(pull))) == (True, 2)


def test_caveat_after_a_conflict_or_a_review_is_told_once_and_so_is_a_conflict_that_stays(world):
    def after_the_review(call):
        return tools(AMEND, PUBLISH, resolve(WORDS[0])(call), ready("Done.", caveat="It is slower now."))

    def conflict(text):
        world.repository.commit("main", {"greet.sh": text})
        world.work()  # GitHub does not know yet
        world.later()
        world.later()

    merge = tools(shell("git merge -q -X ours origin/main"), PUBLISH, ready("Merged, but no test could run."))
    world.run(*FIX, merge, merge, after_the_review, ready(""))
    [pull] = world.repository.pulls
    conflict("echo Hi\n")
    conflict("echo Hello\n")
    assert (told(pull), len(world.worker_calls)) == (["Merged, but no test could run."], len(FIX) + 2)

    pull.review(world.alice, "commented", "", REMARKS[:1])
    world.work()
    conflict("echo Hey\n")
    assert told(pull)[1:] == ["It is slower now.", "It conflicts with `main`."]
    assert (len(world.said), world.ticket.stage) == (1, "person/review")


def test_result_needs_a_summary_and_names_the_red_checks_itself(world):
    def ci_is_quick(call):
        world.repository.ci.run(world.repository.pulls[0].head_sha, "tests", "failure")
        until(lambda: in_thread(Input.objects.filter(kind="check").exists))
        return ready("")

    world.run(COMMIT, PUBLISH, ci_is_quick, READY)
    [said] = world.said
    assert "needs a summary" in world.results[-1]
    assert ("Failing on the latest commit: `tests`." in said, told(world.repository.pulls[0])) == (True, [])
