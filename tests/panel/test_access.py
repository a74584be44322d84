import pytest
from django.contrib.auth.models import User

from panel.accounts import setup_path

pytestmark = pytest.mark.django_db

ACCOUNT = {"username": "alice", "password1": "correct horse battery", "password2": "correct horse battery"}


@pytest.mark.parametrize("path", ["/", "/requests/", "/threads/1/", "/admin/", "/admin/policy/"])
def test_pages_need_a_sign_in(client, path):
    assert client.get(path).status_code == 302


def test_setup_link_makes_one_admin_then_stops_working(client):
    link = setup_path()
    assert client.post(link, ACCOUNT, follow=True).context["user"].is_superuser
    assert client.post(link, ACCOUNT | {"username": "mallory"}).status_code == 410
    assert setup_path() is None


def test_guessed_setup_link_is_not_found(client):
    assert client.post(f"/setup/{'0' * 40}/", ACCOUNT).status_code == 404
    assert not User.objects.exists()


def test_weak_password_does_not_spend_the_link(client):
    assert "too short" in client.post(setup_path(), ACCOUNT | {"password1": "abc", "password2": "abc"}).text
    assert setup_path()


def test_page_that_refreshes_after_a_sign_out_goes_to_the_sign_in(client):
    assert client.get("/", headers={"HX-Request": "true"}).headers["HX-Redirect"] == "/sign-in/"


def test_other_requests_have_a_small_limit(client):
    refused = client.post("/sign-in/", b"x" * (5 * 2**19 + 1), content_type="application/x-www-form-urlencoded")
    assert (refused.status_code, "2.5 MB" in refused.text) == (413, True)


def test_process_without_workers_is_alive_but_not_ready(client, redis_server):
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
