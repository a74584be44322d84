"""Who gets in and who stays in, through the GitHub stand-in."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from panel.accounts import setup_path
from panel.roles import Role
from superagent.ops.configuration import bound_names
from superagent.ops.models import AuditEntry, BoundName
from superagent.work.claim import claim_row
from tests.support.panel.forms import save
from tests.support.panel.sign_in import callback_from, github_table, sign_in, standing
from tests.support.world import configure

ALICE = "alice (github)"


@pytest.fixture
def allow(hub, ada):
    return lambda keys: configure(github_table(hub) + keys)


@pytest.fixture
def alice(hub):
    return hub.user("alice")


def set_access(admin, name, **changes):
    return save(admin, f"/admin/people/{User.objects.get(username=name).pk}/", changes, having="role")


def test_named_person_is_a_viewer_and_a_stranger_gets_no_account(hub, allow, alice):
    allow('people = [" @Alice, bob", ""]')
    mallory = hub.user("mallory")

    page, refused = sign_in(hub, alice, next="/tickets/?q=a&b=c"), sign_in(hub, mallory)

    assert (standing(page), page.redirect_chain[-1][0]) == ((ALICE, "viewer"), "/tickets/?q=a&b=c")
    assert f"Your account has no access here. An admin can let you in by this name: id:{mallory.id}" in refused.text
    assert (standing(refused), User.objects.count()) == (None, 2)
    entries = AuditEntry.objects.filter(action="sign-in").order_by("id").values_list("actor", "outcome")
    assert list(entries) == [(ALICE, "done"), ("mallory (github, no account)", "forbidden")]
    assert {"state", "code_challenge"} <= hub.requests_to("GET", "/authorize")[0].query.keys()
    allow(f'people = ["ID: {mallory.id}"]')
    assert standing(sign_in(hub, mallory, next="//elsewhere.example/")) == ("mallory (github)", "viewer")
    assert standing(page) is None


@pytest.mark.parametrize("wanted", ["//elsewhere.example/", "https://elsewhere.example/", "/\\elsewhere.example", "x"])
def test_next_leads_nowhere_else(hub, allow, alice, client, wanted):
    allow('people = ["alice"]')
    assert client.get(callback_from(hub, alice, client, next=wanted))["Location"] == "/"


@pytest.mark.parametrize("bound_by", ["look-up", "sign-in"])
def test_login_stays_with_its_first_id_until_it_is_named_anew(hub, allow, alice, bound_by):
    allow('people = [{name = "alice", role = "Admin"}, "nobody-yet"]')
    if bound_by == "look-up":
        assert bound_names.look_up(claim_row("identify", hub.url)) is None
    else:
        sign_in(hub, alice)
    hub.rename(alice, "alice-2")
    successor = hub.user("alice")

    assert standing(sign_in(hub, successor)) is None
    assert standing(page := sign_in(hub, alice))[1] == "admin"

    allow("people = []")
    allow('people = ["alice"]')
    assert standing(sign_in(hub, successor))[1] == "viewer"
    assert standing(page) is None


def test_look_up_is_tried_again_while_github_is_down(hub, allow, alice):
    allow('people = ["alice"]')
    hub.fail("GET", "/users/")
    assert bound_names.look_up(claim_row("identify", hub.url)) == bound_names.RETRY_SECONDS
    assert not BoundName.objects.exists()


def test_only_active_members_get_in_with_their_highest_role(hub, allow, alice):
    allow('groups = ["Acme", {name = "acme/web", role = "operator"}, "other/ops"]')
    bob, carol, dave = map(hub.user, ["bob", "carol", "dave"])
    hub.join(alice, "acme/web")
    hub.join(bob, "acme")
    hub.join(bob, "acme/web", "pending")
    hub.join(carol, "acme", "pending")
    hub.join(dave, "other/sales")

    found = [standing(sign_in(hub, user)) for user in (alice, bob, carol, dave)]

    assert found == [(ALICE, "operator"), ("bob (github)", "viewer"), None, None]
    hub.restricted.add("acme")
    assert "may have to approve this app" in sign_in(hub, bob).text


def test_organization_that_takes_over_a_name_inherits_nothing(hub, allow, alice):
    allow('groups = ["acme/web"]')
    hub.join(alice, "acme/web")
    sign_in(hub, alice)
    hub.rename(hub.user("acme"), "acme-corp")
    hub.join(mallory := hub.user("mallory"), "acme/web")
    assert standing(sign_in(hub, mallory)) is None


def test_session_follows_the_configuration_and_the_next_sign_in(hub, allow, alice, admin):
    allow('groups = [{name = "acme", role = "admin"}]')
    hub.join(alice, "acme")
    page = sign_in(hub, alice)
    assert page.client.get("/admin/people/").status_code == 200
    ends = Session.objects.get(pk=page.client.session.session_key).expire_date
    assert timedelta(hours=11) < ends - timezone.now() <= timedelta(hours=12)

    for keys, expected in [('groups = ["acme"]', (ALICE, "viewer")), ("groups = []", None), ("enabled = false", None)]:
        allow('groups = ["acme"]')
        allow(keys)
        assert standing(page) == expected

    allow("enabled = true")
    page = sign_in(hub, alice)
    hub.leave(alice)
    assert (standing(sign_in(hub, alice)), standing(page)) == (None, None)
    assert "No provider lets them in" in admin.get("/admin/people/").text

    hub.join(alice, "acme")
    page = sign_in(hub, alice)
    basis = admin.get("/admin/sign-in/providers/github/").context["editor"].basis.fingerprint
    assert "is removed" in admin.post("/admin/sign-in/providers/github/remove/", {"basis": basis}, follow=True).text
    assert standing(page) is None


@pytest.mark.parametrize("ended_by", ["person", "provider", "group"])
def test_ended_session_does_not_come_back(hub, allow, alice, admin, ended_by):
    allow('groups = ["acme"]')
    hub.join(alice, "acme")
    old = sign_in(hub, alice)

    if ended_by == "person":
        set_access(admin, ALICE, active=None)
        set_access(admin, ALICE, active="on")
    elif ended_by == "provider":
        allow("enabled = false")
        allow("enabled = true")
    else:
        hub.leave(alice)
        sign_in(hub, alice)
        hub.join(alice, "acme")

    assert (standing(sign_in(hub, alice)), standing(old)) == ((ALICE, "viewer"), None)


def test_admins_word_outlasts_every_sign_in(hub, allow, alice, admin):
    allow('groups = [{name = "acme", role = "admin"}]')
    hub.join(alice, "acme")
    page = sign_in(hub, alice)

    set_access(admin, ALICE, role=str(Role.OPERATOR.value))
    assert standing(page) == standing(sign_in(hub, alice)) == (ALICE, "operator")

    set_access(admin, ALICE, active=None)
    refused = sign_in(hub, alice)
    assert "An admin has switched your account off." in refused.text
    assert (standing(page), standing(refused)) == (None, None)

    set_access(admin, ALICE, role="", active="on")
    assert standing(sign_in(hub, alice)) == (ALICE, "admin")


def test_namesakes_share_no_account_and_an_admin_with_a_password_remains(hub, allow, ada):
    allow('groups = [{name = "acme", role = "admin"}]')
    hub.join(first := hub.user("ada"), "acme")
    page = sign_in(hub, first)
    hub.rename(first, "ada-2")
    hub.join(second := hub.user("ada"), "acme")

    assert (standing(page)[0], standing(sign_in(hub, second))[0]) == ("ada (github)", "ada (github 2)")
    assert "last admin with a password" in set_access(page.client, "ada", active=None).text
    client = Client()
    callback_from(hub, None, client)
    assert client.post("/sign-in/", {"username": "ada", "password": "correct horse"})["Location"] == "/"
    assert client.session.get_expiry_age() > timedelta(days=1).total_seconds()


def test_account_can_be_given_no_password(hub, allow, alice, admin):
    allow('people = ["alice"]')
    page = sign_in(hub, alice)
    person = f"/admin/people/{User.objects.get(username=ALICE).pk}/"

    assert "Change your password" not in page.text
    assert "no password here" in page.client.get("/password/", follow=True).text
    assert "new_password1" not in admin.get(person).text
    assert admin.post(person, dict.fromkeys(["new_password1", "new_password2"], "correct horse")).status_code == 404
    with pytest.raises(CommandError, match="can have no password"):
        call_command("changepassword", ALICE)


def test_nobody_signs_in_before_the_first_account(db, hub, client):
    configure(github_table(hub) + 'people = [{name = "alice", role = "admin"}]')
    assert "until the first account is made" in client.get("/sign-in/github/", follow=True).text
    assert setup_path()


def test_what_goes_wrong_is_a_sentence(hub, allow, alice):
    allow('people = ["alice"]')
    assert "was cancelled" in sign_in(hub, None).text
    for method, path in [("POST", "/access_token"), ("GET", "/user$")]:
        hub.fail(method, path)
        assert "cannot be reached" in sign_in(hub, alice).text
        hub.fail(method, path, 200)
        assert "could not be used" in sign_in(hub, alice).text
    hub.drop("POST", "/access_token")
    assert "cannot be reached" in sign_in(hub, alice).text

    client, other = Client(), Client(headers={"Accept-Language": "zh-CN"})
    callback = callback_from(hub, alice, client)
    assert "这次登录已过期" in other.get(callback, follow=True).text
    assert [client.get(callback)["Location"] for _back_button in range(2)] == ["/", "/"]
    assert (
        "call us" not in Client().get("/sign-in/github/callback/?error=x&error_description=call+us", follow=True).text
    )
    assert "switched off" in Client().get("/sign-in/gone/", follow=True).text

    hub.client_secret = "another"
    assert "client ID and secret" in sign_in(hub, alice).text
