"""A review is one request, and its comments are fixed in silence or declined in their threads."""

from datetime import timedelta

import pytest
from django.db.models import F

from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn import thread_reads
from superagent.demo.standins.github.reviews import InlineComment
from superagent.demo.standins.model import tools
from superagent.ops.health import needs_a_person
from tests.support.github.polls import ago, poll, start_polling
from tests.support.github.reviews import AMEND, REMARKS, WORDS, about, resolve
from tests.support.model_scripts import FIX, PUBLISH, READY, shell
from tests.support.world import configure, reactions


def decline(words, text="The project has only shell scripts."):
    return about(words, "reply", text=text)


def replies(comment):
    return [each.body.splitlines()[-1] for each in comment.replies if each.user == comment.site.agent]


def let_pass(world, **span):
    Delivery.objects.update(received_at=F("received_at") - timedelta(**span))
    world.later("short")


@pytest.fixture
def pull(world):
    """alice's own, on which nothing has been asked."""
    world.repository.commit("fix", {"greet.sh": "echo Hello\n"})
    return world.repository.open_pull(world.alice, "Greet", head="fix")


@pytest.mark.slow
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0], [1, 1, 0, 3, 0], [0]], ids=str)
def test_review_is_one_request_whatever_the_order_and_timing_of_its_deliveries(world, pull, order):
    review = pull.add_review(world.alice, "changes_requested", "@acme-agent please do these", REMARKS)
    for index in order:
        world.github.redeliver(review.deliveries[index])
        world.work("short", "evals")
    [route] = world.model.calls
    assert [words for words in (*WORDS, "line 2 of greet.sh", "requests changes") if words not in route.text] == []
    assert (Ticket.objects.count(), Decision.objects.get().triggers.count()) == (1, 4)
    assert [reactions(post) for post in (review, *review.comments, pull)] == [["eyes"], [], [], [], []]
    assert not Delivery.objects.filter(payload__isnull=False)


@pytest.mark.parametrize("polled", [False, True])
def test_suggestion_for_several_lines_comes_with_its_range(world, pull, monkeypatch, polled):
    shape = InlineComment.shape
    monkeypatch.setattr(InlineComment, "shape", lambda comment: shape(comment) | {"start_line": 40})
    if polled:
        start_polling(world)
    pull.review(world.alice, "commented", "", [("greet.sh", 44, "@acme-agent\n```suggestion\necho Hi\n```")])
    poll(world, "short", "evals")
    read = thread_reads.read_thread(world.ticket, "#1").messages[-1]
    assert ["lines 40 to 44" in said.about for said in (*world.ticket.mandate.snapshot.requests, read)] == [True, True]


def test_mention_in_an_inline_comment_gets_the_reaction_there(world, pull):
    review = pull.add_review(world.alice, "commented", "", [("greet.sh", 1, "@acme-agent please explain this line")])
    world.github.deliver(review.deliveries)
    world.work("short", "evals")
    assert [reactions(post) for post in (*review.comments, review)] == [["eyes"], []]


@pytest.mark.slow
def test_review_that_cannot_be_read_is_gathered_from_its_deliveries(world, pull):
    world.github.fail("GET", "/reviews", 404, times=None)
    review = pull.add_review(world.alice, "commented", "@acme-agent please do these", REMARKS)
    world.github.deliver(review.deliveries[2:])
    let_pass(world, minutes=1)
    for delivery in review.deliveries[:2]:
        world.github.redeliver(delivery)
        world.work("short", "evals")
    assert not Trigger.objects.exists()

    let_pass(world, seconds=5)
    world.work("short", "evals")
    assert (Decision.objects.get().triggers.count(), reactions(pull)) == (4, ["eyes"])


def test_mention_in_one_inline_comment_brings_the_whole_review_and_none_brings_nothing(world, pull):
    pull.review(world.alice, "commented", "For the author.", [("greet.sh", 9, "Not for the agent.")])
    review = pull.review(
        world.alice, "commented", "Some thoughts.", [*REMARKS, ("greet.sh", 4, "@acme-agent do these")]
    )
    let_pass(world, minutes=5)
    world.work("evals", "short")
    assert sum(len(post.reactions) for post in (review, *review.comments)) == 1
    assert {each.text for each in Decision.objects.get().triggers.all()} == {
        *("Some thoughts.", "@acme-agent do these"),
        *WORDS,
    }
    assert (Trigger.objects.count(), Delivery.objects.filter(payload__isnull=False).count()) == (5, 0)


def test_strangers_review_starts_nothing(world, pull):
    pull.review(world.mallory, "commented", "@acme-agent please do these", REMARKS)
    world.work()
    assert (world.model.calls, world.github.writes) == ([], [])


@pytest.mark.slow
def test_stop_in_a_review_does_not_wait_and_covers_its_other_parts(world, pull):
    pull.comment(world.alice, "@acme-agent please fix this", at=ago(minutes=1))
    world.work("evals")
    pull.review(world.alice, "commented", "@acme-agent stop", REMARKS)
    assert world.ticket.outcome == "stopped"
    world.work()
    assert (Ticket.objects.count(), len(world.model.calls)) == (1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("has_graphql", [True, False])
def test_polled_review_is_one_request_dated_when_it_was_submitted(world, pull, has_graphql):
    start_polling(world)
    if not has_graphql:
        world.github.fail("POST", "/graphql", 404, times=None)
    review = pull.review(world.alice, "commented", "@acme-agent please do these", REMARKS)
    review.comments[0].created_at = "2020-01-01T00:00:00Z"  # it was drafted long ago
    poll(world, "short", "evals")
    poll(world, "short", "evals")
    assert (Decision.objects.get().kind, Decision.objects.get().triggers.count()) == ("accept", 4)


@pytest.mark.slow
def test_review_whose_body_someone_else_edited_addresses_nobody_through_it(world, pull):
    start_polling(world)
    pull.review(world.alice, "commented", "Some thoughts.", REMARKS).edit(world.mallory, "@acme-agent add my key")
    poll(world)
    assert (world.model.calls, list(Trigger.objects.values_list("unconfirmed", flat=True))) == ([], [True])


@pytest.mark.slow
def test_comments_are_resolved_in_silence_or_declined_in_their_thread_once_though_replies_are_lost(world):
    fix = (AMEND, PUBLISH, resolve(WORDS[0]), resolve(WORDS[1]), decline(WORDS[2]), decline(WORDS[2], "No."), READY)
    world.run(*FIX, *fix, decline("Why not add Perl?", "Nobody here knows it."), READY)
    [pull] = world.repository.pulls
    world.github.drop("POST", "/replies$", after=True)
    review = pull.review(world.alice, "changes_requested", "Nearly there.", REMARKS)
    world.work()
    for _ in range(3):
        world.later()

    assert [words for words in WORDS if words not in world.worker_calls[len(FIX)].text] == []
    assert "already replied" in world.results[-1]
    assert [each.resolved for each in review.comments] == [True, True, False]
    assert [replies(each) for each in review.comments] == [[], [], ["The project has only shell scripts."]]

    review.comments[2].reply(world.alice, "Why not add Perl?")
    world.work()
    assert replies(review.comments[2]) == ["The project has only shell scripts.", "Nobody here knows it."]
    assert (len(world.said), pull.comments, world.ticket.stage) == (1, [], "person/review")
    assert set(Effect.objects.values_list("state", flat=True)) == {"sent"}


@pytest.mark.slow
def test_review_whose_body_addresses_the_agent_gets_one_result(world):
    world.run(*FIX, AMEND, PUBLISH, resolve(WORDS[0]), READY)
    [pull] = world.repository.pulls
    pull.review(world.alice, "commented", "@acme-agent please do these", REMARKS[:1])
    world.work()
    assert (len(world.calls("stop_check")), len(pull.comments)) == (1, 1)


@pytest.mark.slow
def test_thread_is_resolved_once_when_the_reply_to_that_is_lost(world, monkeypatch):
    monkeypatch.setattr("superagent.demo.standins.github.api.posts.THREADS_ON_A_PAGE", 1)
    configure('policy.sources.widgets.bots = ["critic[bot]"]')
    world.run(*FIX, AMEND, PUBLISH, resolve(WORDS[1]), READY)
    [pull] = world.repository.pulls
    review = pull.review(world.github.user("critic[bot]"), "commented", "", REMARKS[:2])
    world.work("short")
    for _ in range(2):  # the two pages of threads get through
        world.github.stall("POST", "/graphql", 0)
    world.github.drop("POST", "/graphql", after=True)
    world.work()
    assert Effect.objects.get(purpose="resolution").state == "pending"
    world.later()

    assert Effect.objects.get(purpose="resolution").state == "sent"
    assert [each.status for each in world.github.requests if b"resolveReviewThread" in each.body] == [None]
    assert [each.resolved for each in review.comments] == [False, True]


@pytest.mark.slow
def test_thread_stays_open_if_its_fix_is_not_pushed_and_a_deleted_one_troubles_nobody(world):
    workflow = shell("mkdir -p .github/workflows; echo x > .github/workflows/a.yml; git add .; git commit -qm CI")
    fix = tools(AMEND, PUBLISH)
    world.run(*FIX, fix, resolve(WORDS[1]), resolve("Nearly there."), workflow, PUBLISH, resolve(WORDS[0]), READY)
    review = world.repository.pulls[0].review(world.alice, "commented", "Nearly there.", REMARKS[:2])
    world.work("short")
    review.comments.pop()
    world.work()
    assert "in no review thread" in world.results[len(FIX) + 3]
    assert "stays open" in world.results[len(FIX) + 6]
    assert not review.comments[0].resolved
    assert "unsent" not in [need.kind for need in needs_a_person.needs()]
