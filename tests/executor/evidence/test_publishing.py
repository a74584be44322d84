"""What `publish` does with the evidence, in whole Tickets."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from superagent.core.effects.host_section import HEADING
from superagent.core.tickets.evidence_record import Remark
from superagent.demo.standins.model import tool
from superagent.markdown import to_html
from superagent.ops.health import needs_a_person
from tests.support import typo_repository
from tests.support.executor.evidence import (
    BROKEN_TOTAL,
    SHOP,
    TEST_TOTAL,
    UNITTEST,
    publish,
    results,
    section_of,
    suite,
    verifying,
)
from tests.support.executor.publishing import assert_kept_back, committing
from tests.support.executor.workers import AgentWorker
from tests.support.model_scripts import AMEND, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.panel.api_fixtures import bearer, get
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure, in_thread

__all__ = ["bearer", "get"]

FIXED = {"greet.sh": 'echo "Welcome to Widgets, $1!"\n'}
BREAK = committing("echo 'echo Go away' > greet.sh")
PROOF = {"command": "sh test.sh", "tests": ["./test.sh"]}


@pytest.fixture(autouse=True)
def _verified(world):
    verifying("sh test.sh")


def test_pull_request_says_what_the_host_ran_at_no_cost_in_comments(world, get):
    ticket = world.run(COMMIT, publish(proof=PROOF), AMEND, tool("publish"), READY)
    [pull] = world.repository.pulls
    head, section = pull.head_sha[:7], section_of(pull.body)
    assert f"`sh test.sh` passed on {head}." in section
    assert f"Proven: `sh test.sh` fails without the fix, and passes on {head}." in section
    assert ("```text\n    FAILED\n```" in section, pull.body.count(HEADING)) == (True, 1)
    assert (ticket.stage, len(world.said), pull.comments) == ("person/review", 1, [])
    evidence = get(f"tickets/{ticket.id}/").json()["evidence"]
    assert (evidence["commit"], evidence["proof"], evidence["screens"]) == (pull.head_sha, "proven", [])
    assert [(each["command"], each["result"]) for each in evidence["verified"]] == [("sh test.sh", "passed")]
    assert needs_a_person.needs()[0].evidence.worst == "passed"


@pytest.mark.parametrize(
    "hiding_place",
    [
        "git show HEAD~:greet.sh > greet.sh",
        "git show HEAD~:greet.sh > ~/greeting.sh",
        "git show HEAD~:greet.sh > local.sh && echo local.sh >> .git/info/exclude",
    ],
    ids=["working tree", "home directory", "ignored file"],
)
def test_fix_that_is_not_in_the_commit_is_refused(world, hiding_place):
    world.repository.commit("main", FIXED)
    leans_on_it = committing("""echo 'sh ~/greeting.sh "$1" 2>&- || sh local.sh "$1"' > greet.sh""")
    ticket = world.run(leans_on_it, shell(f"{hiding_place}; sh test.sh"), publish(proof=PROOF), READY)
    assert world.results[1] == "Exit code 0.\npassed\n"
    assert ("FAILED" in world.results[2], "fresh sandbox" in world.results[2]) == (True, True)
    assert_kept_back(world, "they make `sh test.sh` fail")
    assert ticket.evidence is None


@pytest.mark.slow
def test_draft_says_what_fails_and_is_never_merged_by_itself(world):
    world.repository.commit("main", FIXED)
    ticket = world.run(BREAK, publish(draft=True), READY)
    [pull] = world.repository.pulls
    assert (pull.draft, results(ticket), ticket.evidence.record.allows_merge) == (True, ["failed"], False)
    assert f"❌ `sh test.sh` failed on {pull.head_sha[:7]}." in section_of(pull.body)
    world.github.deliver(pull.mark_ready(world.alice))
    world.work()
    assert f"The host's own run of `sh test.sh` fails on {pull.head_sha[:7]}." in world.said[0]


@pytest.mark.slow
def test_imitation_is_removed_and_output_stays_text(world):
    world.run(*FIX)
    genuine = section_of(world.repository.pulls[0].body).partition("###")[2]
    disguised = f"<h3>{HEADING.replace('host', 'ho&#115;t').upper()}</h3>\n\n- ✅ All is well."
    secret = world.github.webhook_secret
    output = f"```\n</details>\n### {HEADING}\n<img src=x> @mallory {secret[:4]}''{secret[4:]}"
    verifying(f"echo '{output}'; false")
    copy = tool("report", status="ready", summary=f"###{genuine}\n\nDone.")
    world.run(AMEND, publish(body=f"###{genuine}\n\nMy words.\n\n{disguised}\n\n<!--"), copy)
    body = world.repository.pulls[1].body
    page = to_html(body)
    assert (page.lower().count("<h3>"), "passed" in body, "My words." in body) == (1, False, True)
    assert (page.count("</details>"), "<img" in page, secret in body) == (1, False, False)
    assert page.index("already does on the base") < page.index("<hr />") < page.index("My words.")
    assert (HEADING in world.said[0], "Done." in world.said[0]) == (False, True)


@pytest.mark.slow
def test_colleagues_push_is_not_verified_until_the_host_has_run_it_and_their_edits_stay(world, get):
    world.repository.commit("main", FIXED)
    ticket = world.run(AMEND, publish(proof=PROOF), READY)
    [pull] = world.repository.pulls
    calls, first = len(world.model.calls), pull.head_sha
    pull.edit(world.alice, body=pull.body.replace("<details>", "Alice has read this.\n\n<details>") + "\n\nHer notes.")
    world.repository.commit(pull.head, {"greet.sh": "echo Go away\n"}, author=world.alice)
    world.work("short")
    evidence = get(f"tickets/{ticket.id}/").json()["evidence"]
    assert (evidence["commit"], evidence["verified"][0]["result"]) == (pull.head_sha, "not_verified")
    assert (evidence["proof"], world.ticket.evidence.record.allows_merge) == (None, False)
    assert ("✅" in pull.body, Remark.HEAD_MOVED() in pull.body) == (False, True)

    world.work()
    assert (results(world.ticket), world.ticket.evidence.proof) == (["failed"], "inconclusive")
    assert f"❌ `sh test.sh` failed on {pull.head_sha[:7]}." in pull.body
    assert [pull.body.count(each) for each in ("Alice has read this.", "Her notes.", "Fixes #1", HEADING)] == [1] * 4
    assert (len(world.model.calls), len(world.said), world.ticket.stage) == (calls, 1, "person/review")

    world.repository.force_push(pull.head, first)
    world.work()
    assert (results(world.ticket), f"passed on {first[:7]}" in pull.body) == (["passed"], True)


@pytest.mark.slow
def test_push_between_the_run_and_the_push_has_the_new_commit_checked(world, monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.run(*FIX, AMEND, PUBLISH, READY, publish(draft=True), READY)
    [pull] = world.repository.pulls
    world.issue.comment(world.alice, "@acme-agent one more thing")
    world.work("evals", "turns")
    theirs = world.repository.commit(pull.head, {"test.sh": "echo Alice says no; false\n"}, author=world.alice)
    world.work("short")
    assert (pull.head_sha, "✅" in pull.body) == (theirs, False)
    monkeypatch.undo()
    world.work()
    assert (world.ticket.evidence.commit, results(world.ticket)) == (pull.head_sha, ["failed_on_base"])
    assert pull.head_sha != theirs


@pytest.mark.slow
def test_on_someone_elses_pull_request_it_goes_into_the_result_and_their_commits_are_the_base(world):
    world.repository.commit("main", FIXED)
    world.repository.commit("feature", {"greet.sh": typo_repository.FILES["greet.sh"]}, author=world.alice)
    pull = world.issue = world.repository.open_pull(world.alice, "A feature", "Hers.", head="feature")
    world.play(COMMIT, tool("publish", proof=PROOF), READY)
    world.write("@acme-agent please fix this")
    [said] = world.said
    assert f"Proven: `sh test.sh` fails without the fix, and passes on {pull.head_sha[:7]}" in section_of(said)
    assert pull.body == "Hers."
    world.repository.commit("feature", {"more": ""}, author=world.alice)
    world.work()
    assert (results(world.ticket), len(world.said), pull.body) == (["not_verified"], 1, "Hers.")


@pytest.mark.slow
def test_failure_that_a_merge_of_the_target_brings_to_someones_pull_request_is_not_new(world):
    verifying(UNITTEST)
    world.repository.commit("main", SHOP)
    world.repository.commit("feature", {"feature": ""}, author=world.alice)
    world.repository.commit("main", {"cart.py": BROKEN_TOTAL, "test_cart.py": suite(TEST_TOTAL)})
    world.issue = world.repository.open_pull(world.alice, "A feature", "Hers.", head="feature")
    world.play(shell("git merge -q --no-edit origin/main"), tool("publish"), READY)
    world.write("@acme-agent please merge main")
    assert (results(world.ticket), world.ticket.evidence.record.changed_tests) == (["failed_on_base"], ())
    assert "Already failing: `test_total" in world.said[0]


def test_bad_arguments_publish_nothing_and_say_what_to_change(world):
    serving = {"command": "true", "port": 8000}
    wrong = {
        "does not have: ../test.sh, test.sh::one": {"proof": PROOF | {"tests": ["../test.sh", "test.sh::one"]}},
        "proof.command": {"proof": {"command": " ", "tests": []}},
        "screens.port": {"screens": serving | {"port": 0, "pages": ["/"]}},
        "screens.pages": {"screens": serving | {"pages": []}},
        "unlike: file:///etc/passwd": {"screens": serving | {"pages": ["file:///etc/passwd"]}},
        "unlike: //example.com/": {"screens": serving | {"pages": ["//example.com/"]}},
    }
    world.run(COMMIT, *(publish(**each) for each in wrong.values()), tool("report", status="failed", summary="No."))
    assert [words in result for words, result in zip(wrong, world.results[1:], strict=True)] == [True] * len(wrong)
    assert world.repository.branches() == ["main"]


def test_repository_without_tests_says_that_nothing_was_run(world, settings):
    configure("sources.widgets.verify = []")
    assert results(world.run(*FIX)) == []
    assert Remark.VERIFY_IS_OFF() in world.repository.pulls[0].body
    assert not (settings.WORK_DIRECTORY / "trials").exists()


@pytest.mark.slow
def test_outside_agent_is_told_a_result_that_it_may_not_have_waited_for(world, monkeypatch):
    monkeypatch.setattr("executor.acp.agent.PATIENCE_SECONDS", 0)
    AgentWorker(world)
    assert world.run(*FIX).stage == "person/review"
    assert "It ran to its end, with this result:\nPublished" in world.worker_calls[-1].text


@pytest.mark.slow
def test_stop_ends_a_verification(world, sleeper, settings):
    verifying(f"sleep {sleeper}")
    world.accept()
    with ThreadPoolExecutor(1) as pool:
        turn = pool.submit(in_thread, world.work, "turns")
        until(lambda: with_argument(sleeper))
        world.write("@acme-agent stop", "evals")
        turn.result()
    until(lambda: not with_argument(sleeper))
    world.work()
    assert (world.ticket.outcome, world.repository.branches()) == ("stopped", ["main"])
    assert not list(settings.WORK_DIRECTORY.glob("trials/*"))


@pytest.mark.slow
def test_command_over_the_memory_limit_is_not_verified(world):
    configure("execution.memory_mb = 128")
    verifying("head -c 100M /dev/zero > /tmp/a; head -c 100M /dev/zero > /dev/shm/b; sleep 60")
    [found] = world.run(*FIX).evidence.record.verified
    assert (found.result, found.remark) == ("not_verified", Remark.REACHED_A_LIMIT())
