"""What a worker can read through the host, whose token sees more than the Mandate covers."""

from superagent.demo.standins.model import tool
from tests.support.model_scripts import ASK
from tests.support.world import configure

VAULT = 'sources.vault = { kind = "github", account = "main", repository = "acme/vault" }'


def test_worker_searches_and_reads_only_its_mandates_repository(world):
    configure(VAULT)
    vault = world.github.create_repository("acme/vault", {}, private=True)
    secret = vault.open_issue(world.alice, "Banner password", "It is hunter2.")
    world.repository.open_issue(world.alice, "Banner colour", "Which one?").comment(world.alice, "We chose teal.")
    world.repository.commit("banner", {"banner.txt": "Hello"})
    world.repository.open_pull(world.alice, "Add the banner", head="banner")

    world.run(
        tool("search_threads", query="banner"),
        tool("read_thread", thread="#1"),
        tool("search_threads", query='banner" repo:acme/vault "password'),
        tool("read_thread", thread="acme/vault#1"),
        tool("read_thread", thread=secret.html_url),
        ASK,
    )

    found, read, widened, *refused = world.results
    assert [title in found for title in ["Banner colour", "Add the banner", "Banner password"]] == [True, True, False]
    assert "We chose teal." in read
    assert widened == "Nothing found."
    assert ["only your own threads" in each for each in refused] == [True, True]
    assert not any("hunter2" in call.text for call in world.model.calls)
