"""Replacing the synced group: who loses access and when, and what Preview says of it."""

import pytest
from django.utils.html import strip_tags

from policy import versions
from superagent.core import allowed_list_sync
from superagent.core.policy_changes import adopt
from superagent.core.threads.models import Candidate, Source
from superagent.core.tickets.lifecycle.resume import objections_to
from superagent.core.tickets.models import Ticket
from superagent.demo.configuration import github_tables
from superagent.work.run import run_row
from tests.support.model_scripts import STOP
from tests.support.panel.factories import TicketFactory, TriggerFactory
from tests.support.panel.forms import Form, save
from tests.support.system_problems import problems
from tests.support.world import configure

SYNC = "policy.sources.widgets.sync"


@pytest.fixture
def people(db, redis_server, github):
    """bob is only in the group that is synced, dave only in the team `new`, and carol in both."""
    found = {name: github.user(name) for name in ("bob", "carol", "dave")}
    github.create_repository("acme/widgets", {})
    github.team("acme/old").extend([found["bob"], found["carol"]])
    github.team("acme/new").extend([found["carol"], found["dave"]])
    configure(github_tables(github) + 'sync = "team:acme/old"')
    allowed_list_sync.sync("widgets")
    return found


def synced(source="widgets"):
    return sorted(versions.current().policy.of(source).synced.values())


def ticket_of(user):
    return TicketFactory(mandate__trigger__actor_name=user.login, mandate__trigger__actor_id=str(user.id))


def previewed(admin, group):
    page = save(admin, "/admin/policy/", {SYNC: group, "preview": "1"})
    return page, strip_tags(page.text)


def test_old_members_lose_access_at_once_and_those_of_both_groups_lose_nothing(admin, people):
    bobs, carols = ticket_of(people["bob"]), ticket_of(people["carol"])
    page, text = previewed(admin, "team:acme/new")
    told = ["People in it: 2.", "Would lose access: bob\n", "Would gain access: dave\n", "1 open Ticket would get"]
    assert ([each for each in told if each not in text], synced()) == ([], ["bob", "carol"])

    Form(page).send()
    assert (synced(), objections_to(carols.mandate, versions.current().policy)) == ([], [])
    refused = {"candidate__admission": "refused", "candidate__standing": "unlisted"}
    meanwhile = [TriggerFactory(actor_name=name, actor_id=str(each.id), **refused) for name, each in people.items()]
    run_row("sync", "widgets")
    bobs.refresh_from_db()
    assert (synced(), bobs.objections, carols.inputs.count()) == (["carol", "dave"], ["sender_not_allowed"], 0)
    heard = Candidate.objects.filter(trigger__in=meanwhile, state="waiting", admission="explicit")
    assert [each.trigger.actor_name for each in heard] == ["carol"]


def test_mistyped_group_allows_nobody_and_is_a_problem_until_it_is_corrected(admin, people):
    def about_the_group():
        return [each.what for each in problems() if "group" in each.what]

    ticket, good = ticket_of(people["bob"]), versions.current().number
    page, text = previewed(admin, "team:acme/odl")
    assert ("team:acme/odl could not be looked up" in text, "Would lose access: bob, carol" in text) == (True, True)
    Form(page).send()
    run_row("sync", "widgets")
    ticket.refresh_from_db()
    assert (synced(), ticket.objections, ticket.is_open) == ([], ["sender_not_allowed"], True)
    assert about_the_group() == ["The group team:acme/odl of widgets cannot be synced, so it allows nobody."]
    assert "Nobody is allowed through this group" in admin.get("/admin/policy/").text

    save(admin, f"/admin/policy/history/{good}/")
    assert (synced(), about_the_group()) == ([], [])
    run_row("sync", "widgets")
    ticket.refresh_from_db()
    assert (synced(), ticket.objections) == (["bob", "carol"], [])

    assert "Would lose access: bob, carol" in previewed(admin, "")[1]
    configure(f'{SYNC} = ""')
    ticket.refresh_from_db()
    assert (synced(), ticket.objections) == ([], ["sender_not_allowed"])


@pytest.mark.parametrize("change", [f'{SYNC} = "team:acme/new"', 'sources.widgets.repository = "acme/gadgets"'])
def test_sync_that_was_under_way_brings_no_old_member_back(people, monkeypatch, change):
    read = Source.people_in

    def read_then_change(source, group):
        found = read(source, group)
        configure(change)
        return found

    monkeypatch.setattr(Source, "people_in", read_then_change)
    allowed_list_sync.sync("widgets")
    assert synced() == []


@pytest.mark.parametrize("change", ['policy.sources.chat.sync = "chat:oc_2"', 'sources.chat.app_id = "cli_other"'])
def test_chats_members_go_with_the_chat_or_the_app(installed, change):
    configure("""
        policy.sources.chat.sync = "chat:oc_1"
        [sources.chat]
        kind = "feishu"
        transport = "websocket"
        app_id = "cli_1"
        app_secret = "a-test-secret"
        works_on = "widgets"
    """)
    adopt(versions.current().policy.with_synced("chat", {"ou_1": "Bob"}), author="sync of chat")
    configure('policy.mode = "off"')
    assert synced("chat") == ["Bob"]
    configure(change)
    assert synced("chat") == []


@pytest.mark.slow
def test_stop_and_request_between_two_groups_count_only_from_someone_in_both(world):
    bob, carol = world.github.user("bob"), world.github.user("carol")
    world.github.team("acme/old").extend([bob, carol])
    world.github.team("acme/new").append(carol)
    world.play(stop_check=STOP)
    configure(f'{SYNC} = "team:acme/old"')
    world.work()
    world.request(by=carol)
    world.work("evals")

    configure(f'{SYNC} = "team:acme/new"')
    world.write("@acme-agent stop", "evals", by=carol)
    world.request(by=bob)
    world.request(by=carol)
    world.work("evals")
    assert Ticket.objects.get().is_open
    world.work("short", "evals")
    tickets = Ticket.objects.order_by("id").values_list("mandate__trigger__actor_name", "outcome")
    assert list(tickets) == [("carol", "stopped"), ("carol", "")]
