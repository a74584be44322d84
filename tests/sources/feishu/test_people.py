"""Lists hold open_ids, and people are shown by name."""

import pytest
from django.urls import reverse

from policy import versions
from superagent.core import allowed_list_sync
from superagent.ops.health import system_problems
from tests.support.feishu_team import trigger_of
from tests.support.panel.forms import save
from tests.support.world import configure


def admission_of(world, message):
    world.work("evals")
    return trigger_of(message).candidate.admission


@pytest.mark.slow
def test_name_on_the_list_admits_nobody_and_is_a_problem(world, team):
    configure('policy.sources.chat.allowed = ["mallory"]')
    request = team.group.say(team.mallory, "@agent fix it")
    assert (admission_of(world, request), trigger_of(request).actor_name) == ("refused", "mallory")
    assert "The lists of chat hold names, which match nobody: mallory." in [
        each.what for each in system_problems.problems()
    ]


def test_taking_a_listed_id_as_ones_name_admits_nobody(world, team):
    team.group.members.append(impostor := team.feishu.person(team.alice.id))
    request = team.group.say(impostor, "@agent fix it")
    world.work("short")
    again = team.group.say(impostor, "@agent fix it")
    assert trigger_of(again).actor_name == team.alice.id
    assert admission_of(world, request) == admission_of(world, again) == "refused"


@pytest.mark.slow
def test_newcomers_name_is_looked_up_once(world, team):
    carol = team.feishu.person("Carol 陈")
    first = team.feishu.direct(carol).say(carol, "hello")
    world.work("short")
    assert trigger_of(first).sender_name == "Carol 陈"

    team.feishu.tenant.scopes.remove("contact:contact.base:readonly")
    direct = team.feishu.direct(dave := team.feishu.person("Dave"))
    direct.say(dave, "hello")
    world.work("short")
    calls = len(team.feishu.requests)
    second = direct.say(dave, "hello?")
    world.work("short")
    assert (trigger_of(second).sender_name, len(team.feishu.requests)) == (dave.id, calls)


@pytest.mark.slow
def test_refused_stranger_is_allowed_in_one_click_and_listed_by_name(world, team, admin_client):
    direct = team.feishu.direct(carol := team.feishu.person("Carol <陈>"))
    refused = trigger_of(direct.say(carol, "fix the typo"))
    world.work("short", "evals")
    assert "Allow Carol &lt;陈&gt;" in admin_client.get(reverse("thread", args=[refused.thread_id])).text

    admin_client.post(reverse("allow-sender", args=[refused.id]))
    assert f"<b>Carol &lt;陈&gt;</b> <code>{carol.id}</code>" in admin_client.get("/admin/policy/").text
    assert admission_of(world, direct.say(carol, "fix the typo")) == "explicit"


@pytest.mark.slow
def test_admins_forms_edit_the_chats_and_give_each_a_row(heard, admin_client):
    page = "/admin/sources/chat/"
    assert "/webhooks/feishu/chat/" in admin_client.get(page).text
    changes = {"sources.chat.chats[1].id": "oc_new", "sources.chat.chats[1].receive": "all"}
    assert save(admin_client, page, changes).status_code == 302
    cell = "policy.sources.chat.admission.oc_new.unlisted_addressed"
    assert save(admin_client, "/admin/policy/", {cell: "explicit"}).status_code == 302
    assert versions.current().policy.of("chat").row("oc_new").unlisted_addressed == "explicit"
    assert heard.ask().answer["outcome"] == "stored"  # the secrets were kept


@pytest.mark.slow
def test_allowed_list_follows_a_chats_members(world, team):
    staff = team.feishu.group(*(team.feishu.person(f"p{number}") for number in range(60)), team.mallory)
    configure(f'policy.sources.chat.sync = "chat:{staff.id}"')
    world.work("short")
    synced = versions.current().policy.of("chat").synced
    assert (len(synced), synced[team.mallory.id]) == (61, "mallory")
    assert admission_of(world, team.group.say(team.mallory, "@agent fix it")) == "explicit"

    staff.members.remove(team.mallory)
    allowed_list_sync.sync("chat")
    assert admission_of(world, team.group.say(team.mallory, "@agent fix it")) == "refused"
