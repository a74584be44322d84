"""A request for a review gets one review, of the commit that the worker looked at, and nothing of it is lost."""

import re

import pytest

from executor.git import hunks
from superagent.core.threads.models import Trigger
from superagent.demo.standins.github.forks import Fork
from superagent.demo.standins.github.git.bare import BareRepository
from superagent.demo.standins.model import tool, tools
from tests.support.executor.agents import scripted_agent
from tests.support.github.polls import poll, start_polling
from tests.support.model_scripts import ANSWER, shell
from tests.support.world import configure

LINES = [f"line {number}\n" for number in range(1, 41)]
BEFORE = "".join(LINES)
AFTER = BEFORE.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")  # its hunks show 2-8 and 27-33


def on(line, body="Look at this.", path="list.txt", **more):
    return {"path": path, "line": line, "body": body, **more}


def review(*comments, summary="Two things to mend."):
    return tool("review", summary=summary, **{"comments": list(comments)} if comments else {})


def places(posted):
    return [(each.path, each.start_line, each.line, each.side) for each in posted.comments]


@pytest.fixture
def pull(world):
    world.repository.commit("main", {"list.txt": BEFORE})
    world.repository.commit("feature", {"list.txt": AFTER}, author=world.alice)
    world.issue = world.repository.open_pull(world.alice, "Spell the numbers", head="feature")
    return world.issue


@pytest.mark.slow
def test_each_request_gets_one_review_though_its_reply_is_lost(world, pull, admin_client):
    def author_pushes(call):
        world.repository.commit("feature", {"list.txt": "A new first line\n" * 20 + AFTER}, author=world.alice)
        return review(
            on(5, f"Ask @bob about {world.github.token}.", suggestion="@bob\n"),
            on(31, start_line=29, path="./list.txt"),
            on(30, "Why remove it?", side="LEFT"),
            on(18, "Outside.", suggestion="eighteen"),
            on(28, "Across.", start_line=7),
            on(1, "Untouched.", path="greet.sh"),
        )

    start_polling(world, webhooks=True)
    first = pull.head_sha
    world.play(author_pushes, review(), tool("reply", text="Done."), ANSWER, review(on(1)), ANSWER)
    world.github.drop("POST", "/reviews$", after=True)
    world.write("@acme-agent review this")
    world.later()
    poll(world)
    [posted] = pull.reviews
    assert (posted.state, posted.commit_id, world.said, world.ticket.outcome) == ("COMMENTED", first, [], "completed")
    assert places(posted) == [
        ("list.txt", None, 5, "RIGHT"),
        ("list.txt", 29, 31, "RIGHT"),
        ("list.txt", None, 30, "LEFT"),
    ]
    assert posted.comments[0].body.endswith("Ask @\u200bbob about [redacted].\n\n```suggestion\n@bob\n```")
    kept = ["Two things", "`list.txt`, line 18", "Outside.", "eighteen", "lines 7-28", "Across.", "Untouched."]
    assert [words for words in kept if words not in posted.body] == []
    assert (["already" in each for each in world.results], Trigger.objects.count()) == ([False, True, True], 1)
    assert "Why remove it?" in admin_client.get(f"/tickets/{world.ticket.id}/").text

    world.write("@acme-agent review it again")
    assert f"is at {pull.head_sha} now" in world.worker_calls[-1].text
    assert [(each.commit_id, len(each.comments)) for each in pull.reviews[1:]] == [(pull.head_sha, 1)]


@pytest.mark.slow
def test_outside_agent_reviews_a_fork_and_what_github_refuses_goes_into_the_summary(world):
    def author_rewrites(call):
        fork.bare.git("update-ref", "refs/heads/main", "main~")
        fork.commit("main", {"list.txt": AFTER})
        return review(on(5, "Spell it.", suggestion="five"))

    def fetch(call):
        return tools(shell(re.search("`(git fetch origin refs/[^`]*)`", call.text)[1]), review(on(1)), ANSWER)

    configure(scripted_agent())
    fork = Fork(world.repository, world.mallory)
    first = fork.commit("main", {"list.txt": BEFORE})
    world.issue = pull = fork.propose("A list", head="main")
    world.play(author_rewrites, ANSWER, fetch)
    world.write("@acme-agent review this")
    world.write("@acme-agent and now?")
    refused, second = pull.reviews
    assert [words for words in (first, "line 5", "Spell it.", "```\nfive\n```") if words not in refused.body] == []
    assert (refused.comments, second.commit_id, len(second.comments), world.said) == ([], pull.head_sha, 1, [])


@pytest.mark.slow
def test_server_that_takes_no_review_gets_one_comment_and_an_overlong_review_is_sent_back(world, pull):
    world.github.fail("POST", "/reviews$", 404, times=None)
    world.github.drop("POST", "/comments$", after=True)
    world.play(review(on(5, "word " * 14_000)), tools(review(on(5, "Spell it.")), ANSWER))
    world.write("@acme-agent review this")
    world.later()
    [said] = world.said
    assert ("too long" in world.results[0], "Two things" in said, "Spell it." in said) == (True, True, True)


def test_review_is_declined_on_an_issue(world):
    world.run(review(on(1)), ANSWER)
    assert ("did not begin on a pull request" in world.results[0], len(world.said)) == (True, 1)


def test_hunks_follow_renamed_deleted_and_oddly_named_files(tmp_path):
    bare, odd = BareRepository(tmp_path, "main"), ':(top)a "b" 文*.txt'
    base = bare.commit("main", None, {"old": BEFORE, "gone": "one\ntwo\n", "same": "x\n"}, "Base", "A <a@example.com>")
    files = {"old": None, "new": AFTER, "gone": None, odd: "@@ -7,7 +7,7 @@\n", "image": b"\0"}
    head = bare.commit("feature", base, files, "Change", "A <a@example.com>")
    later = bare.commit("main", base, {"same": "y\n"}, "Later", "A <a@example.com>")
    found = hunks.of_files(tmp_path, ["new", "gone", odd, "image", "same", "missing"], base=later, head=head)
    assert {path: [(each.old, each.new) for each in some] for path, some in found.items()} == {
        "new": [(range(2, 9), range(2, 9)), (range(27, 34), range(27, 34))],
        "gone": [(range(1, 3), range(0))],
        odd: [(range(0), range(1, 2))],
        "image": [],
    }
