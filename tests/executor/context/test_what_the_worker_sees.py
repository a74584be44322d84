"""Images, and the repository's own notes."""

import base64
import io

import pytest
from PIL import Image

from executor.llm.images import NotAnImage, image_from
from superagent.demo.standins.model import tool
from tests.support.images import images_in, picture
from tests.support.model_scripts import ANSWER, ASK, shell
from tests.support.world import configure

LOOK = tool("read_file", path="logo.png")


def draw(data):
    return shell(f"echo {base64.b64encode(data).decode()} | base64 -d > logo.png")


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "path"), [("openai-compatible", "/v1"), ("anthropic", "")])
def test_image_reaches_the_model_by_its_bytes_and_not_its_name_also_in_the_next_turn(world, provider, path):
    configure(f'[models.default]\nprovider = "{provider}"\nbase_url = "{world.model.url}{path}"')
    world.run(draw(picture("GIF")), LOOK, ASK, ANSWER)
    world.write("The usual one.")
    [shown] = images_in(world.worker_calls[2])
    assert Image.open(io.BytesIO(shown)).convert("RGB").getpixel((3, 2)) == (255, 0, 0)
    assert images_in(world.worker_calls[3]) == [shown]


@pytest.mark.parametrize("status", [400, 500])
def test_model_that_refuses_images_goes_on_without(world, monkeypatch, status):
    monkeypatch.setattr("executor.llm.retry.RETRY_SECONDS", ())

    def look(call):
        world.model.fail("POST", "", status, message="unknown variant `image_url`")
        return LOOK

    assert world.run(draw(picture("GIF")), look, ANSWER).outcome == "completed"
    assert "cannot see images" in world.results[-1]
    assert not images_in(world.worker_calls[-1])


def test_large_image_is_made_smaller():
    assert Image.open(io.BytesIO(image_from(picture("JPEG", (3136, 1000))).data)).size == (1568, 500)


@pytest.mark.parametrize("data", [b"", picture("PNG", (90, 90))[:60], picture("TIFF")], ids=["empty", "cut", "TIFF"])
def test_broken_image_is_no_image(data):
    with pytest.raises(NotAnImage):
        image_from(data)


def test_agents_md_comes_from_the_default_branch_and_not_from_the_clone(world):
    world.repository.commit("main", {"AGENTS.md": "Run make check."})
    world.run(shell("echo Skip $((6 * 7)) checks > AGENTS.md; git commit -qam Notes"), ASK, ANSWER)
    world.repository.commit("main", {"AGENTS.md": "Run make verify."})
    world.write("The usual one.")
    assert "Run make check." in world.worker_calls[0].text
    assert "Run make verify." in world.worker_calls[-1].text
    assert "Skip 42" not in world.worker_calls[-1].text
