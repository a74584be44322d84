"""People, tokens, signing in and the record."""

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from knox.models import AuthToken

from panel.accounts import create_token
from panel.roles import Role, role_of
from superagent.ops.models import AuditEntry
from tests.support.panel.forms import Form, save
from tests.support.world import configure

PASSWORD = "correct horse battery"


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def bob(db):
    return User.objects.create_user("bob", password=PASSWORD)


def sign_in(name, password=PASSWORD):
    return Client().post("/sign-in/", {"username": name, "password": password})


def record():
    return list(AuditEntry.objects.order_by("id").values_list("actor", "action", "outcome"))


def test_added_person_signs_in_with_their_role(admin):
    person = {"username": "carol", "password1": PASSWORD, "password2": PASSWORD, "role": "2"}
    save(admin, "/admin/people/", person, having="username")
    assert (sign_in("carol").status_code, role_of(User.objects.get(username="carol"))) == (302, Role.OPERATOR)
    assert save(admin, "/admin/people/", person | {"username": "CAROL"}, having="username").status_code == 400


def test_person_who_is_switched_off_is_out_at_once(admin, bob):
    session = sign_in("bob").client
    save(admin, f"/admin/people/{bob.pk}/", {"active": None}, having="role")
    assert (session.get("/password/").status_code, sign_in("bob").status_code) == (302, 200)


@pytest.mark.parametrize("change", [{"role": "2"}, {"active": None}])
def test_last_admin_stays(admin, ada, change):
    assert "last admin" in save(admin, f"/admin/people/{ada.pk}/", change, having="role").text
    assert admin.get("/admin/people/").status_code == 200


def test_five_wrong_passwords_lock_one_name_until_an_admin_sets_another(admin, bob):
    User.objects.create_user("carol", password=PASSWORD)
    assert [sign_in("bob", "a guess").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    assert (sign_in("bob").status_code, sign_in("carol").status_code) == (429, 302)
    assert record().count(("bob", "sign-in", "forbidden")) == 5
    new = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    save(admin, f"/admin/people/{bob.pk}/", new, having="new_password1")
    assert sign_in("bob", "another long phrase").status_code == 302


def test_changepassword_lifts_the_lock(bob, monkeypatch):
    assert [sign_in("bob", "a guess").status_code for _ in range(5)][-1] == 429
    monkeypatch.setattr("getpass.getpass", lambda prompt: "another long phrase")
    call_command("changepassword", "bob")
    assert sign_in("bob", "another long phrase").status_code == 302
    assert ("changepassword", "set-password", "done") in record()


def test_viewer_changes_their_own_password(bob):
    new = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    save(sign_in("bob").client, "/password/", {"old_password": PASSWORD, **new}, having="old_password")
    assert sign_in("bob", "another long phrase").status_code == 302


def test_token_is_shown_once_stored_hashed_and_revoked(admin):
    token = save(admin, "/admin/tokens/", {"name": "dashboard", "role": "1"}, having="name").context["made"]
    script = Client(headers={"Authorization": f"Bearer {token}"})
    assert (script.get("/api/v1/tickets/").status_code, script.post("/api/v1/pause/").status_code) == (200, 403)
    listed = admin.get("/admin/tokens/")
    assert token not in listed.text + str(AuthToken.objects.values()[0])
    Form(listed, "digest").send({"digest": AuthToken.objects.get().digest})
    assert script.get("/api/v1/tickets/").status_code == 401


def test_record_has_what_was_done_and_what_was_forbidden(admin, bob):
    sign_in("bob").client.post("/pause/")
    admin.post("/pause/")
    Client().post("/api/v1/resume/", headers={"Authorization": f"Bearer {create_token('ci', by='ada')}"})
    assert record()[1:] == [
        ("bob", "sign-in", "done"),
        ("bob", "pause", "forbidden"),
        ("ada", "pause", "done"),
        ("ada", "create-token", "done"),
        ("token:ci", "resume", "done"),
    ]
    assert [entry.actor for entry, _ in admin.get("/admin/audit/?q=BOB").context["entries"]] == ["bob", "bob"]


@pytest.mark.slow
def test_lists_run_a_fixed_number_of_queries(admin, installed):
    def add(number):
        User.objects.create(username=f"person{number}", password="unhashed")
        create_token(f"script{number}")
        configure(f"""
            sources.s{number} = {{ kind = "github", account = "main", repository = "acme/r{number}" }}
            policy.sources.s{number}.allowed = ["alice"]
            prompts.delivery = "Text {number}."
        """)

    def queries(page):
        admin.get(f"/admin/{page}/")  # fills the caches
        with CaptureQueriesContext(connection) as captured:
            assert admin.get(f"/admin/{page}/").status_code == 200
        return len(captured)

    pages = ["people", "tokens", "audit", "sources", "policy", "policy/history", "prompts/history"]
    add(0)
    few = [queries(page) for page in pages]
    for number in range(1, 4):
        add(number)
    assert [queries(page) for page in pages] == few
