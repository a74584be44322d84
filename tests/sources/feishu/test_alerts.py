"""The alert chat is told once about each new system problem."""

from datetime import timedelta

import pytest
from django.db.models import F

from superagent.core.threads.models import Delivery
from superagent.ops.models import Sighting
from superagent.work import readiness
from superagent.work.models import Pause, Work
from tests.support.feishu_team import trigger_of

pytestmark = pytest.mark.slow


@pytest.fixture
def wait(world, team, monkeypatch):
    monkeypatch.setattr(readiness, "silent_queues", list)  # a `world` has no scheduler
    team.set(alert_chat=team.group.id)

    def wait(**time):
        world.later("short")
        Sighting.objects.update(first_at=F("first_at") - timedelta(**time), last_at=F("last_at") - timedelta(**time))
        world.later("short")

    return wait


def send_nonsense(team):
    team.feishu.deliver(team.feishu.event("im.message.receive_v1", {}))


def test_problem_is_told_once_while_it_lasts_and_again_if_it_comes_back(team, wait):
    wait(minutes=1)
    assert team.said == []
    send_nonsense(team)
    wait(minutes=1)
    send_nonsense(team)
    wait(hours=1)
    (alert,) = team.said
    assert alert.startswith("Superagent: Signed deliveries that could not be understood: 1.\n")

    for absence, alerts in [({"minutes": 1}, 1), ({"hours": 1}, 2)]:
        Delivery.objects.all().delete()
        wait(**absence)
        send_nonsense(team)
        wait(minutes=1)
        assert len(team.said) == alerts


def test_passing_problem_and_a_pause_are_not_told(world, team, wait):
    send_nonsense(team)
    world.later("short")
    Delivery.objects.all().delete()
    Pause.objects.create(id=1, by="alice")
    wait(minutes=1)
    Pause.objects.all().delete()
    wait(minutes=1)
    assert team.said == []

    team.set(alert_chat="")
    world.later("short")
    assert not Work.objects.filter(kind="alert").exists()


def test_reply_to_an_alert_is_a_conversation_of_its_own(world, team, wait):
    send_nonsense(team)
    wait(minutes=1)
    (alert,) = team.group.said
    request = alert.reply(team.alice, "@agent look into this")
    world.work("evals")
    assert trigger_of(request).thread.name == f"chat/{alert.id}"
    assert "could not be understood" in world.calls("route")[0].text
