"""Screens, from a real Chromium in the sandbox."""

import io
import re

import pytest
from PIL import Image

from executor.environment.toolchains import browser
from executor.llm.context_size import NO_IMAGE
from superagent.core.tickets.evidence_record import Remark
from superagent.demo.standins.github.git import rulesets
from superagent.demo.standins.model import tool
from tests.support.executor.agents import scripted_agent
from tests.support.executor.evidence import SCREENS, page, publish, results, verifying
from tests.support.executor.publishing import committing
from tests.support.executor.workers import AgentWorker
from tests.support.model_scripts import COMMIT, PUBLISH, READY, assessed
from tests.support.world import configure

RED, GREEN, BLUE = (255, 0, 0), (0, 128, 0), (0, 0, 255)
VISUAL = assessed(rules=[{"id": "copy", "matched": False}, {"id": "visual", "matched": True, "reason": "A look."}])


def paint(colour):
    return committing(f"echo '{page(colour)}' > index.html")


def colours_in(pull, repository):
    """The size and the colour of each picture that the pull request shows, as the repository has it."""
    for commit, name in re.findall(r"!\[\w+\]\(http://\S+/acme/widgets/blob/(\w+)/(\S+)\?raw=true\)", pull.body):
        assert f"refs/superagent/screens/{commit}" in repository.bare.git("for-each-ref")
        data = repository.read(commit, name).encode(errors="surrogateescape")
        with Image.open(io.BytesIO(data)) as picture:
            assert picture.size == (1280, 800)
            yield picture.getpixel((640, 400))[:3]


@pytest.mark.slow
def test_worker_and_reviewer_see_the_page_before_and_after_and_it_follows_the_head(world):
    world.repository.commit("main", {"index.html": page("red")})
    world.run(paint("green"), publish(screens=SCREENS), READY)
    [pull] = world.repository.pulls
    assert (list(colours_in(pull, world.repository)), world.worker_calls[-1].raw.count(b"data:image/png")) == (
        [RED, GREEN],
        2,
    )
    assert world.repository.branches() == ["main", pull.head]

    world.repository.commit(pull.head, {"index.html": page("blue")}, author=world.alice)
    world.work("short")
    assert "![" not in pull.body
    world.work()
    assert list(colours_in(pull, world.repository)) == [RED, BLUE]


@pytest.mark.slow
@pytest.mark.parametrize("worker", ["acp", pytest.param("dsh", marks=pytest.mark.dsh)], indirect=True)
def test_outside_agent_gets_it_all_and_a_repository_may_refuse_the_pictures(world, worker):
    verifying("sh test.sh")
    if isinstance(worker, AgentWorker):
        configure(scripted_agent("images"))
    rulesets.protect(world.repository, "main")
    (world.repository.path / "hooks" / "refs.rule").write_text("case $ref in refs/heads/*) ;; *) exit 1 ;; esac")
    asked = publish(proof={"command": "sh test.sh", "tests": []}, screens=SCREENS | {"pages": ["greet.html"]})
    world.play(COMMIT, asked, READY)
    world.request()
    world.work()
    ticket, [pull] = world.ticket, world.repository.pulls
    assert (ticket.stage, results(ticket), ticket.evidence.proof) == ("person/review", ["passed"], "proven")
    assert "/greet.html was taken, with status 404" in world.worker_calls[-1].text
    assert ("[an image]" if isinstance(worker, AgentWorker) else NO_IMAGE) in world.worker_calls[-1].text
    assert "The team's panel has them." in pull.body


def test_visual_work_is_not_ready_until_the_host_has_tried_to_take_screens(world):
    broken = tool("publish", screens=SCREENS | {"command": "echo No such target; false"})
    world.play(paint("green"), PUBLISH, READY, broken, READY, assess=VISUAL)
    world.report_unasked()
    assert "not ready without screens" in world.results[2]
    assert "No such target" in world.results[3]
    assert f"Screens could not be taken. {Remark.SERVER_ENDED()}" in world.repository.pulls[0].body
    assert world.ticket.stage == "person/review"


def test_without_a_browser_visual_work_is_ready_and_says_so(world, monkeypatch):
    monkeypatch.setattr(browser, "NAMES", ("no-such-browser",))
    world.play(paint("green"), PUBLISH, READY, assess=VISUAL)
    world.report_unasked()
    assert f"Screens could not be taken. {Remark.NO_BROWSER()}" in world.repository.pulls[0].body
    assert world.ticket.stage == "person/review"
