"""Refused hosts, and allowing one."""

from executor.models import RefusedHost
from executor.workspace.allowed_hosts import allowed_hosts
from superagent.config import store
from tests.support.model_scripts import BLOCKED
from tests.support.world import configure


def test_refused_host_is_shown_and_allowed_by_a_click_or_a_call(world, admin_client, get, post):
    configure('sources.widgets.allowed_hosts = ["kept.test"]')
    ticket, secrets = world.run(BLOCKED), store.current().secrets
    for host in ("index.test", "other.test:80"):
        RefusedHost.objects.create(ticket=ticket, host=host)
    assert get(f"tickets/{ticket.id}/").json()["refused_hosts"] == ["index.test", "other.test:80"]
    for page in ("/", f"/tickets/{ticket.id}/"):
        assert 'name="host" value="index.test">Allow index.test<' in admin_client.get(page).text

    after = admin_client.post(f"/tickets/{ticket.id}/allow-host/", {"host": "index.test"}, follow=True).text
    assert (world.ticket.stage, "The host is allowed." in after) == ("working/queued", True)
    after = admin_client.get(f"/tickets/{ticket.id}/").text
    assert ("Allow index.test" in after, "Allow other.test:80" in after) == (False, True)
    action = f"tickets/{ticket.id}/allow-host/"
    assert [post(action, body).status_code for body in ({"host": "unasked.test"}, {})] == [409, 400]
    for _ in range(2):
        assert post(action, {"host": "Other.test:80"}).json()["refused_hosts"] == []
    assert allowed_hosts("widgets") == ("kept.test", "index.test", "other.test:80")
    assert store.current().secrets == secrets
    assert ticket.inputs.filter(note__startswith="The team has allowed").count() == 2
