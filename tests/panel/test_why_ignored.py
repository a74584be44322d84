"""Why did the agent ignore me? The messages come as real webhooks."""

import html
import re

import pytest

from panel.why_ignored import reasons
from policy import versions
from policy.assessment import Shortfall
from superagent.core.evals.models import Reason
from superagent.core.threads.models import Source, Trigger
from superagent.core.tickets.models import Ticket
from superagent.work import pause
from tests.support.feishu_team import Team
from tests.support.panel import factories as make
from tests.support.world import configure


@pytest.fixture
def why(admin_client):
    return lambda words: html.unescape(admin_client.get("/search/", {"q": words}).text.partition("<main")[2])


def press(client, page, label):
    [action] = re.findall(rf'action="([^"]+)">.*>{label}</button>', page)
    client.post(action)


def test_stranger_is_told_of_the_list_allowed_by_a_click_and_then_heard(world, why, admin_client):
    comment = world.request(by=world.mallory)
    world.work("evals")
    page = why(comment.html_url)
    assert ("not on the allowed list" in page, "policy.sources.widgets.allowed" in page) == (True, True)
    assert "Evaluate again" not in page

    press(admin_client, page, "Allow mallory")
    world.work("evals")
    assert (versions.current().policy.of("widgets").allowed, Ticket.objects.exists()) == (("alice", "mallory"), False)
    page = why("#1")
    assert ("is listed now" in page, "Allow mallory" in page) == (True, False)
    press(admin_client, page, "Evaluate again")
    world.work("evals")
    assert re.search(rf'Accepted.*"/tickets/{world.ticket.id}/"', why(comment.html_url), re.DOTALL)


@pytest.mark.slow
def test_chat_sender_is_allowed_by_id_whatever_their_name(world, feishu, why, admin_client):
    team = Team(feishu).install(world.url)
    world.work("short")
    message = team.group.say(team.mallory, "@agent please fix the typo")
    world.work("evals", "short")
    trigger = Trigger.objects.get(key=message.id)
    for words in (message.id, trigger.url, trigger.thread.name):
        assert "policy.sources.chat.allowed" in why(words)
    press(admin_client, why(message.id), "Allow mallory")
    assert team.mallory.id in versions.current().policy.of("chat").allowed
    press(admin_client, why(message.id), "Evaluate again")
    world.work("evals")
    assert world.ticket.mandate.trigger == trigger


@pytest.mark.slow
def test_each_way_of_being_ignored_names_its_setting(world, why):
    quoted = world.request("> @acme-agent please fix this")
    assert re.search("does not address the agent.*sources.widgets.receive_all", why(quoted.html_url), re.DOTALL)

    world.report_unasked("evals", mode="observe")
    assert re.search("mode was observe.*policy.mode", why(world.issue.html_url), re.DOTALL)

    pause.pause(by="bob")
    assert "Work is paused" in why(world.request().html_url)
    pause.resume()
    world.work("evals")
    aside, follow_up = world.issue.comment(world.mallory, "Me too"), world.issue.comment(world.alice, "And the title")
    assert re.search("Withheld.*widgets.unlisted_followups", why(aside.html_url), re.DOTALL)
    assert ("has not read it yet" in why(follow_up.html_url), "Me too" in why(follow_up.html_url)) == (True, False)

    configure("sources.widgets.enabled = false")
    assert re.search("is switched off.*sources.widgets.enabled", why(world.request().html_url), re.DOTALL)


def test_silence_is_explained_too(db, why):
    make.install()
    assert "No Source has this repository" in why("https://github.com/acme/other/issues/3")
    assert "polling has found nothing" in why("#3")
    configure("github.main.poll_seconds = 0")
    assert re.search("polling is off.*github.main.poll_seconds", why("#3"), re.DOTALL)
    configure("sources.widgets.enabled = false")
    assert "sources.widgets.enabled" in why("#3")


def test_thread_is_found_however_it_is_written(db, why):
    make.install()
    configure('sources.docs = { kind = "github", account = "main", repository = "acme/docs" }')
    moved = {
        "server": "",
        "id": 1,
        "known_as": "acme/widgets",
        "name": "new/name",
        "names": ["acme/widgets", "new/name"],
    }
    Source.objects.filter(name="widgets").update(state={"repository": moved})
    make.TriggerFactory(thread__number=12, text="The one")
    link = "https://github.com/Acme/Widgets"
    for words in ["#12", " 12 ", "widgets#12", "ACME/widgets#12", "new/name#12", f"<{link}/pull/12/files?w=1>"]:
        assert ("The one" in why(words), "Nothing arrived" in why(words)) == (True, False), words
    for words in ["#1", "docs#12", f"{link}/issues/123", f"{link}/issues/12#issuecomment-999999"]:
        assert ("The one" in why(words), "Nothing arrived" in why(words)) == (False, True), words


def test_every_reason_code_has_words():
    assert {*Reason.values, *Shortfall} - {Reason.GATE_REFUSED} <= reasons.WORDS.keys()
