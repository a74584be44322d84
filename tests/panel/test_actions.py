"""The panel's buttons."""

from django.test import Client

from superagent.core.threads.models import Trigger
from superagent.ops.health import needs_a_person, system_problems
from superagent.work.pause import is_paused
from tests.support.model_scripts import BLOCKED
from tests.support.panel.factories import DeliveryFactory, install
from tests.support.panel.forms import press
from tests.support.world import configure


def test_blocked_ticket_is_retried_then_stopped_and_a_late_reply_is_not_lost(world, admin_client):
    ticket = world.run(BLOCKED)
    assert "Queued" in press(admin_client, "/", "Retry")
    assert "Stop for good" not in press(admin_client, f"/tickets/{ticket.id}/", "Stop for good")
    assert world.ticket.mandate.end.reason == "Stopped by admin."

    late = admin_client.post(f"/tickets/{ticket.id}/reply/", {"text": "Use <b>this</b>"})
    assert (late.status_code, "Use &lt;b&gt;this" in late.text, "is withdrawn" in late.text) == (409, True, True)
    assert "nothing to retry" in admin_client.post(f"/tickets/{ticket.id}/retry/", follow=True).text


def test_request_that_could_not_start_is_evaluated_again_or_dismissed(world, admin_client):
    configure("execution.daily_tokens = 1")
    world.request()
    world.work()
    press(admin_client, "/", "Evaluate again")
    world.work()
    assert len(world.said) == 1
    press(admin_client, "/", "Dismiss")
    assert not needs_a_person.needs()


def test_withheld_message_shows_on_its_threads_page_until_it_is_released(world, admin_client):
    page = f"/threads/{world.accept().thread_id}/"
    world.issue.comment(world.mallory, "<script>It is the second one.</script>")
    assert "&lt;script&gt;It is the second one." in admin_client.get(page).text
    assert "Withheld" not in press(admin_client, page, "Release")
    assert world.ticket.inputs.get(listed=False).state == "unread"


def test_delivery_that_no_replay_understands_can_be_dismissed(admin_client, redis_server):
    install()
    delivery = DeliveryFactory(outcome="failed", reason="sender: Field required", payload=b"{}")
    assert "Dismissed by admin: The field “sender” is missing." in press(admin_client, "/sources/", "Dismiss")
    assert "replay" not in [each.action for each in system_problems.problems()]
    assert "has not failed" in admin_client.post(f"/deliveries/{delivery.id}/dismiss/", follow=True).text


def test_request_without_a_source_keeps_its_text(admin_client):
    page = admin_client.post("/requests/", {"source": "gone", "text": "Fix the greeting"}).text
    assert ("gone is not one of the available choices" in page, "Fix the greeting" in page) == (True, True)
    assert not Trigger.objects.exists()


def test_button_needs_a_sign_in_a_post_and_its_csrf_token(client, admin_client, admin_user):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin_user)
    answers = [client.post("/pause/"), admin_client.get("/pause/"), strict.post("/pause/")]
    assert ([each.status_code for each in answers], is_paused()) == ([302, 405, 403], False)


def test_button_never_leads_to_another_site(admin_client):
    assert admin_client.post("/pause/", headers={"Referer": "https://example.test/"}).url == "/"
