"""What people change in the agent's pull request stays, and its text notifies no stranger."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.github.forge.shared_text import merge_body
from sources.operator import messages
from superagent.core.ports.events import Actor
from superagent.demo.standins.model import tool
from tests.support.model_scripts import AMEND, COMMIT, PUBLISH, READY

NOTE = "Deploy this after Friday, @carol."


@pytest.mark.slow
def test_maintainers_title_note_and_draft_survive_and_the_worker_is_told(world, monkeypatch):
    world.run(
        *(COMMIT, tool("publish"), PUBLISH, tool("publish", title="A better title"), READY),
        *(AMEND, tool("publish", title="Ours again", body=f"Fixes #1, and more.\n\n{NOTE}", draft=True)),
        *(tool("publish", body="Fixes #1 for good."), READY),
    )
    [pull] = world.repository.pulls
    assert "needs a `title` and a `body`" in world.results[1]
    assert (pull.title, "Fixes #1" in pull.body) == ("A better title", True)

    pull.draft = True
    world.github.deliver(pull.edit(world.alice, "fix: greeting", f"{pull.body}\n\n{NOTE}".replace("\n", "\r\n")))
    world.work()
    world.github.fail("PATCH", "/pulls/", after=True)
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.write("@acme-agent one more change")
    world.later()
    assert (pull.title, pull.draft, pull.body.count(NOTE), pull.body.count("Fixes #1")) == ("fix: greeting", True, 1, 1)
    assert "Fixes #1 for good." in pull.body
    assert NOTE in world.worker_calls[5].text
    assert world.worker_calls[-1].text.count("Someone has edited your pull request") == 1
    assert (world.ticket.stage, len(world.said)) == ("person/review", 2)


@pytest.mark.parametrize(
    ("found", "wanted", "merged"),
    [
        ("Why\n\n- [x] Tested", "Why not\n\n- [ ] Tested", "Why not\n\n- [x] Tested"),
        ("Because\n\n- [ ] Tested", "Why not\n\n- [ ] Tested", "Because\n\n- [ ] Tested"),
        ("Why", "Why not\n\n- [ ] Tested", "Why not"),
        ("All mine.", "Why not\n\n- [ ] Run", "All mine."),
        ("Note\nWhy\n\n- [ ] Tested", "New", "New\nNote"),
    ],
    ids=["ticked", "reworded", "deleted", "replaced", "added"],
)
def test_persons_change_wins_and_the_rest_is_updated(found, wanted, merged):
    assert merge_body(written="Why\n\n- [ ] Tested", found=found, wanted=wanted)[0] == merged


@given(st.randoms(use_true_random=False))
def test_no_line_of_a_persons_is_lost_and_none_that_they_deleted_returns(dice):
    mine, theirs, deleted = ["agent 0", "", "agent 1"], set(), set()
    written = body = "\n".join(mine)
    for number in range(2, 12):
        lines = body.split("\n")
        if dice.random() < 0.5:
            lines.insert(dice.randint(0, len(lines)), f"person {number}")
            theirs.add(f"person {number}")
        elif agents := [line for line in lines if line.startswith("agent")]:
            lines.remove(gone := dice.choice(agents))
            deleted.add(gone)
        mine = [line for line in mine if dice.random() < 0.8]
        mine.insert(dice.randint(0, len(mine)), f"agent {number}")
        echo = sorted(theirs) if dice.random() < 0.3 else []
        body, written = merge_body(written=written, found="\n".join(lines), wanted="\n".join([*mine, *echo]))
        assert theirs <= set(body.split("\n"))
        assert not deleted & set(body.split("\n"))


@pytest.mark.slow
def test_operators_name_is_no_mention_in_the_pull_request(world):
    again = tool("publish", body="As @admin asked.\n\nTwo.")
    world.play(
        COMMIT, tool("publish", title="Use @types/node for @admin", body="As @admin asked.\n\nOne."), again, READY
    )
    messages.request("widgets", "Please fix the typo.", Actor(id="1", name="admin"))
    world.work()
    [pull] = world.repository.pulls
    assert "Two." in pull.body
    assert (pull.title, "@admin" in pull.body, "admin asked" in pull.body) == ("Use @types/node for admin", False, True)
