"""An executor that is killed while the host checks a commit."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from superagent.work.models import Work
from tests.support.executor.evidence import publish, results, verifying
from tests.support.executor.web_servers import OUTSIDE, Site
from tests.support.model_scripts import COMMIT, READY
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure

pytestmark = pytest.mark.slow


def test_next_turn_finishes_the_publish_and_repeats_no_run_that_had_ended(world, executor, sleeper, tmp_path_factory):
    flag = tmp_path_factory.mktemp("flags") / "go"
    with Site(OUTSIDE) as counter:
        configure(f'[sources.widgets]\nallowed_hosts = ["{counter.address}"]\npath = ["{flag.parent}"]')
        verifying(f"curl -s http://{counter.address}/ && sh test.sh")
        proof = {"command": f"test -e {flag} || sleep {sleeper}; sh test.sh", "tests": []}
        world.play(COMMIT, publish(proof=proof), READY)
        world.accept()
        until(lambda: with_argument(sleeper))
        executor.kill()
        executor.wait()
        flag.touch()
        Work.objects.filter(kind="turn").update(lease_until=Now() - timedelta(minutes=1))
        world.work()
        assert counter.connections == 1
    ticket = world.ticket
    assert (ticket.stage, results(ticket), ticket.evidence.proof) == ("person/review", ["passed"], "proven")
    assert "the host has now finished it" in world.worker_calls[-1].text
    assert (len(world.repository.pulls), len(world.said)) == (1, 1)
