"""The search finds a Ticket by whatever people have of it, and looks for the words too."""

import html
import re

import pytest

from tests.support.panel import factories as make

REPOSITORY, BRANCH = "https://github.com/acme/widgets", "superagent/fix-the-typo-7-2"
PUSHED, HEAD = "1234567c2d" * 4, "9be01d47c2" * 4


@pytest.fixture
def find(db, admin_client):
    make.install()
    return lambda words, **how: html.unescape(admin_client.get("/search/", {"q": words}, **how).text)


def tickets_on(page):
    return {int(each) for each in re.findall(r'href="/tickets/(\d+)/"', page)}


def test_ticket_is_found_by_its_pull_request_branch_name_or_commit(find):
    ticket, other = make.TicketFactory(name="fix-the-typo-7", branch=BRANCH), make.TicketFactory(branch="fix")
    make.PullRequestFactory(ticket=ticket, thread__number=13, head_sha=HEAD)
    make.PullRequestFactory(ticket=other)
    make.EffectFactory(ticket_id=ticket.id, purpose="publication", payload={"do": "push", "sha": PUSHED})
    for words in [
        *(f"{REPOSITORY}/pull/13{rest}" for rest in ["", "/files", "/checks?check_run_id=4", f"/commits/{HEAD}"]),
        *("acme/widgets#13", "#13", "13", "fix-the-typo-7", "fix-the-typo-7-2"),
        *(BRANCH, f"origin/{BRANCH}", f"acme:{BRANCH}", f"`{BRANCH}`"),
        *(f"{REPOSITORY}/tree/{BRANCH}", f"{REPOSITORY}/blob/{BRANCH.replace('/', '%2F')}/docs/a.md#L3"),
        *(f"{REPOSITORY}/compare/main...{BRANCH}?expand=1", f"{REPOSITORY}/commit/{PUSHED}"),
        *(HEAD, HEAD[:7].upper(), PUSHED[:7]),
    ]:
        page = find(words)
        assert (tickets_on(page), re.findall("Nothing arrived|Nothing was found", page)) == ({ticket.id}, []), words


def test_number_is_searched_by_words_too(find):
    ticket = make.TicketFactory(title="Checkout answers 503", thread__number=7)
    make.TriggerFactory(thread__number=8, text="I get a 503, as in #503")
    page = find("503")
    assert (tickets_on(page), "I get a 503" in page, "Nothing arrived" in page) == ({ticket.id}, True, False)
    assert 'href="?q=%23503"' in page
    assert re.search("Nothing arrived.*I get a 503", find("#503"), re.DOTALL)

    make.TriggerFactory(thread__number=503, text="Issue 503 itself")
    page = find("503")
    assert (tickets_on(page), "I get a 503" in page, page.count("Issue 503 itself")) == ({ticket.id}, True, 1)
    refreshed = find("503", headers={"HX-Request": "true"})
    assert ("Issue 503 itself" in refreshed, "I get a 503" in refreshed) == (True, False)


def test_what_is_known_is_never_said_not_to_have_arrived(find):
    posted = make.EffectFactory(thread__number=20, url=f"{REPOSITORY}/issues/20#issuecomment-5")
    make.DeliveryFactory(thread_key="acme/widgets#21")
    for words, said in {
        posted.url: "The agent wrote this message itself.",
        "#20": "The agent knows this conversation",
        "#21": "Webhooks came, but none held a request.",
    }.items():
        page = find(words)
        assert (said in page, "Nothing arrived" in page) == (True, False), words


@pytest.mark.parametrize("words", ["a%00b", "%ED%A0%80", "https://x/tree//", "origin/", "``", "/" * 500])
def test_odd_reference_finds_no_ticket(find, words):
    make.TicketFactory()
    page = find(words)
    assert (tickets_on(page), "Nothing was found" in page) == (set(), True)
