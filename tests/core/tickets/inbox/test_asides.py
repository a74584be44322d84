"""Thanks, and other messages that need no worker."""

import pytest

from superagent.core.tickets.inbox.asides import Aside, kind_of
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from tests.support.model_scripts import ANSWER, ASK, BLOCKED, FIX, READY
from tests.support.world import reactions

ASIDES = [
    *("thanks", "Thanks!", "Thank you so much 🙏", "thx", "Thanks,  !", "OK, thanks.", "Thanks for the quick fix!"),
    *("LGTM", "lgtm :+1:", "Looks good to me, thanks!", "Great work, thank you", "Nice one.", "+1", "👍🏽", "🎉🎉"),
    *("Perfect, that works.", "Nice, I will look at it tomorrow.", "Thanks! I’ll merge this after lunch.", "Approved."),
    *("谢谢", "好的，谢谢！", "辛苦了～", "收到，多谢", "看起来没问题", "[THUMBSUP]", "Thanks @dave"),
    *("cc @dave", "@dave PTAL", "@dave can you take a look?", "@dave what do you think?", "@dave 帮忙看一下"),
    *("@bob do you remember why we spelt it so?", "@bob @carol could you deploy v1.2 on Monday?"),
    *("Thanks, that's exactly what I needed!", "Thanks for fixing the typo", "Thanks :)", "谢谢你的帮助", "Danke!"),
    *("thx, works now", "Thank you for the detailed explanation, very helpful.", "Thanks for sorting this out"),
]
FOR_THE_WORKER = [
    *("", " ", "!", "ok", "yes", "Yes, thanks", "No thanks", "sure", "go ahead", "好的", "可以", "👎", "thanks?"),
    *("Thanks! Please add a test too.", "LGTM except for the name", "Not good", "Looks good, but rename it", "Fix"),
    *(
        "Thanks, that works on Linux",
        "Thanks for nothing",
        "Great, merge it",
        "Thanks, stop",
        "It works?",
        "take a look",
    ),
    *("谢谢，再加个测试", "不好", "还有问题", "> Rename it.\n\n+1", "Thanks ![shot](https://example.com/a.png)", "+10"),
    *("@bob is right, please rename it", "@bob can you check this? And rename the flag.", "@acme-agnet can you fix it"),
    *("@bob can you check this\nRename the flag", "@dave", "nice " * 100, "Thanks @dave can you rename it"),
    *("谢谢 @dave再加个测试", "@agent 帮忙看一下", "Thanks for breaking the build", "Thanks for the fix, revert it"),
]


@pytest.mark.parametrize("text", ASIDES + FOR_THE_WORKER)
def test_only_what_plainly_asks_nothing_of_the_agent_is_an_aside(text):
    assert bool(kind_of(text, is_colleague={"bob", "carol"}.__contains__)) is (text in ASIDES)


def test_praise_without_thanks_may_be_a_go_ahead():
    texts = ["Perfect, thanks!", "Perfect!", "Approved, thanks", "+1 thanks"]
    kinds = [Aside.REMARK, Aside.APPROVAL, Aside.APPROVAL, Aside.AGREEMENT]
    assert [kind_of(text, is_colleague=bool) for text in texts] == kinds


@pytest.mark.slow
def test_thanks_for_a_pull_request_cost_no_model_call_and_are_in_view_at_the_next_run(world):
    world.run(*FIX, READY, READY, READY)
    [pull], calls = world.repository.pulls, len(world.model.calls)
    thanks = pull.comment(world.alice, "Thanks, @acme-agent!")
    remark = world.issue.comment(world.alice, "@bob can you take a look?")
    pull.review(world.alice, "approved", "")
    pull.review(world.alice, "approved", "LGTM", [("greet.sh", 1, "Nice one.")])
    world.work()
    assert (len(world.model.calls), world.ticket.stage, len(world.said)) == (calls, "person/review", 1)
    assert (reactions(thanks), reactions(remark), pull.comments) == (["+1"], [], [thanks])
    assert [need.kind for need in needs_a_person.needs()] == ["review"]

    pull.review(world.alice, "commented", "Great work.", [("greet.sh", 1, "Quote the word.")])
    world.work()
    news = world.worker_calls[-1].text
    assert [words in news for words in ("take a look", "LGTM", "Quote the word.")] == [True] * 3
    assert world.ticket.inputs.get(trigger__text="Great work.").owned

    runs = len(world.worker_calls)
    pull.review(world.alice, "changes_requested", "Thanks!")
    world.work()
    assert len(world.worker_calls) == runs + 1

    calls = len(world.model.calls)
    world.github.deliver(pull.merge(world.alice))
    world.work()
    world.write("谢谢")
    assert (len(world.model.calls), Ticket.objects.get().outcome) == (calls, "merged")


@pytest.mark.slow
def test_same_words_reach_a_worker_that_waits_for_them(world):
    offer = tool("report", status="ready", summary="It is a typo. Shall I fix it?")
    plan = tool("report", status="ready", summary="The plan is to rename the flag.")
    world.run(ASK, BLOCKED, offer, plan, ANSWER)
    for text in ["LGTM", "Thanks", "👍", "Approved", "Thank you!"]:
        world.write(text)
    assert (len(world.worker_calls), world.ticket.outcome) == (5, "completed")
