"""Images attached to messages reach the models, and the token reaches nobody but GitHub."""

import io

import pytest
from PIL import Image

from executor.llm.images import images_among
from sources.github.channel import attachments
from superagent.demo.standins.github import GitHub
from tests.support.images import images_in, picture
from tests.support.model_scripts import ANSWER, ASK


def sizes(call):
    return [Image.open(io.BytesIO(each), formats=["PNG"]).size for each in images_in(call)]


def downloads(github):
    """Whether each carried a credential."""
    return ["Authorization" in each.headers for each in github.requests if each.path.startswith(("/user-", "/storage"))]


@pytest.fixture
def elsewhere(tmp_path):
    """Another host."""
    with GitHub(tmp_path / "elsewhere") as other:
        yield other


def test_images_reach_the_eval_and_the_worker_once_by_their_bytes_and_bad_ones_are_skipped(world):
    attach = world.repository.attach
    world.play(ASK, ANSWER)
    world.issue = world.repository.open_issue(world.alice, "Logo", f'<img src="{attach(picture("JPEG", (1, 1)))}">')
    gif, broken = attach(picture("GIF", (2, 2))), attach(picture("PNG", (90, 90))[:60])
    world.write(f"@acme-agent ![a.png]({gif}) ![b.png]({broken}) ![c.png]({gif}-deleted)")
    assert sizes(world.calls("route")[0]) == sizes(world.worker_calls[0]) == [(2, 2), (1, 1)]
    assert b"image/gif" not in world.worker_calls[0].raw

    world.issue.comment(world.mallory, f"![withheld]({attach(picture('PNG', (9, 9)))})")
    world.write(f"Like this: {attach(picture('WEBP', (3, 3)))}.")
    assert sizes(world.worker_calls[-1]) == [(2, 2), (1, 1), (3, 3)]
    assert world.ticket.outcome == "completed"
    assert not any(downloads(world.github))


@pytest.mark.slow
def test_eval_goes_on_without_images_that_the_model_refuses(world):
    world.model.fail("POST", "", 400, message="unknown variant `image_url`")
    world.request(f"@acme-agent ![a.png]({world.repository.attach(picture('PNG'))})")
    world.work("evals")
    assert (world.decision.kind, sizes(world.model.calls[-1])) == ("accept", [])


@pytest.mark.slow
@pytest.mark.parametrize("account", ["app", "token without GraphQL"])
def test_private_repositorys_image_is_fetched(world, account):
    world.repository.private = True
    if account == "app":
        world.as_app()
        world.work()
    else:
        world.github.fail("POST", "/graphql", 404, times=None)
    world.request(f"@acme-agent ![a.png]({world.repository.attach(picture('PNG'))})")
    world.work("evals")
    assert sizes(world.model.calls[0]) == [(4, 3)]
    assert downloads(world.github) == ([False] if account == "app" else [True, False])


def test_public_thread_cannot_borrow_the_token_for_a_private_image(world):
    secret = world.github.create_repository("acme/secrets", {}, private=True).attach(picture("PNG"))
    world.request(f"@acme-agent ![a.png]({secret})")
    world.work("evals")
    assert (sizes(world.model.calls[0]), downloads(world.github)) == ([], [False])


def test_foreign_address_is_not_fetched_and_a_redirect_to_one_gets_no_token(world, elsewhere):
    foreign = elsewhere.create_repository("some/where", {}).attach(picture("PNG"))
    world.repository.private = True
    world.github.fail("GET", "/user-attachments/", 302, headers={"Location": foreign})
    world.request(f"@acme-agent ![a]({foreign}-direct) ![b]({world.github.url}/user-attachments/assets/moved)")
    world.work("evals")
    assert (downloads(world.github), downloads(elsewhere)) == ([True], [False, False])
    assert sizes(world.model.calls[0]) == [(4, 3)]


def test_file_past_the_limit_is_left_out(github, monkeypatch):
    monkeypatch.setattr(attachments, "LARGEST_BYTES", 10)
    attach = github.create_repository("acme/widgets", {}).attach
    assert attachments.fetch([attach(b"x" * 11), attach(b"small")], github.url, str) == [b"small"]


@pytest.mark.parametrize(
    ("address", "is_githubs"),
    [
        ("https://github.com/user-attachments/assets/0a-1b", True),
        ("https://github.com/user-attachments/files/12/shot.PNG", True),
        ("https://github.com/acme/widgets/assets/12/0a-1b", True),
        ("https://user-images.githubusercontent.com/12/34-0a.png", True),
        ("https://private-user-images.githubusercontent.com/12/34-0a.png?jwt=a.b-c", True),
        ("https://github.com/user-attachments/files/12/log.zip", False),
        ("https://github.com/user-attachments/assets/../../settings", False),
        ("https://github.com.example/user-attachments/assets/0a", False),
        ("https://github.com@host.example/user-attachments/assets/0a", False),
        ("http://github.com/user-attachments/assets/0a", False),
    ],
)
def test_only_githubs_own_addresses_count(address, is_githubs):
    assert attachments.addresses([f"![a]({address})"], "https://api.github.com") == [address] * is_githubs


@pytest.mark.slow
@pytest.mark.parametrize("form", ["PNG", "GIF", "JPEG", "WEBP"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damage_anywhere_in_an_image_is_not_fatal(form):
    whole = picture(form)
    damaged = [each for at in range(len(whole)) for each in (whole[:at], whole[:at] + b"\x00" + whole[at + 1 :])]
    assert 0 < len(images_among(damaged)) < len(damaged)
