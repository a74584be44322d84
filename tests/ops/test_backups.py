import gzip
import io
import json

import pytest
from django.apps import apps

from executor.directories import TicketDirectory
from executor.models import Setup
from superagent.core.declined import Declined
from superagent.core.effects.keys import RESTORED_AT
from superagent.core.tickets.models import Ticket
from superagent.ops.backups import restoring, saving
from superagent.ops.backups.format import BadBackup, tables
from superagent.work import pause
from tests.support.model_scripts import ASK, FIX, PUBLISH, READY
from tests.support.panel import evidence
from tests.support.panel.factories import DeliveryFactory, TicketFactory, install

CHANGED_BY_A_RESTORE = {"work_pause", "ops_auditentry"}


def contents():
    kept = {name: model for name, model in tables(apps).items() if name not in CHANGED_BY_A_RESTORE}
    rows = {name: list(model._base_manager.order_by("pk").values()) for name, model in kept.items()}
    for source in rows["threads_source"]:
        source["state"].pop(RESTORED_AT, None)
    return rows


def backup():
    saving.write(file := io.BytesIO())
    return file


@pytest.mark.slow
def test_work_goes_on_from_a_restored_question(world):
    world.run(ASK, *FIX)
    DeliveryFactory(outcome="failed", payload=b"\0\xff")
    evidence.give_everything(world.ticket)
    before, file = contents(), backup()
    later = TicketDirectory(TicketFactory(name="later").id).root
    later.mkdir()
    restoring.restore(file, replace=True)
    assert (contents(), pause.is_paused(), later.exists()) == (before, True, False)
    pause.resume()
    world.write("The first one.")
    assert world.ticket.stage == "person/review"


def test_message_sent_after_the_backup_is_not_sent_again(world):
    world.play(ASK)
    world.accept()
    world.work("turns")
    file = backup()
    world.work()
    restoring.restore(file, replace=True)
    pause.resume()
    world.later()
    assert (len(world.said), world.ticket.effects.filter(state="pending").count()) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("then", ["open", "merged"])
def test_ticket_finds_the_pull_request_that_it_opened_after_the_backup(world, then):
    world.accept()
    file = backup()
    world.work()
    [pull] = world.repository.pulls
    if then == "merged":
        pull.merge(world.alice)
        world.repository.force_push(pull.head, None)
    branches = world.repository.bare.heads()
    restoring.restore(file, replace=True)
    pause.resume()
    world.play(PUBLISH, READY)
    world.later()
    assert (world.repository.pulls, world.repository.bare.heads(), len(world.said)) == ([pull], branches, 1)
    assert (world.ticket.stage or world.ticket.outcome) == {"open": "person/review", "merged": "merged"}[then]
    assert world.ticket.pull_request.url == pull.html_url


def test_set_up_that_was_running_is_restored_as_interrupted(transactional_db, redis_server):
    install()
    Setup.objects.create(source_id="widgets", state="running")
    restoring.restore(backup(), replace=True)
    assert Setup.objects.get().state == "interrupted"


def test_backup_holds_nothing_that_signs_in(transactional_db, admin_client):
    assert admin_client.session.session_key.encode() not in gzip.decompress(backup().getvalue())


def rewritten(data, **changes):
    first, rest = gzip.decompress(data).split(b"\n", 1)
    return gzip.compress(json.dumps(json.loads(first) | changes).encode() + b"\n" + rest)


def test_file_that_cannot_be_restored_changes_nothing(transactional_db, redis_server):
    install()
    TicketFactory()
    before, data = contents(), backup().getvalue()
    faults = [
        (b"", "not a backup"),
        (b"[models]", "not a backup"),
        (data[:-200], "cut short"),
        (gzip.compress(gzip.decompress(data).rsplit(b"\n", 2)[0]), "rows are missing"),
        (data[:-8] + bytes(8), "damaged"),
        (rewritten(data, key="another"), "another secret key"),
        (rewritten(data, superagent_backup=2), "later version"),
        (rewritten(data, migrations=[["tickets", "9999_later"]]), "later version"),
    ]
    for bad, cause in faults:
        with pytest.raises(BadBackup, match=cause):
            restoring.restore(io.BytesIO(bad), replace=True)
    with pytest.raises(Declined, match="--replace"):
        restoring.restore(io.BytesIO(data))
    assert contents() == before


@pytest.mark.slow
def test_backup_of_an_earlier_version_goes_through_the_migrations(transactional_db, redis_server):
    """One from before the app `lessons` existed."""
    install()
    ticket = TicketFactory()
    first, *lines = gzip.decompress(backup().getvalue()).splitlines(keepends=True)
    migrations = [each for each in json.loads(first)["migrations"] if each[0] != "lessons"]
    older = gzip.compress(first + b"".join(each for each in lines if not each.startswith(b'{"table":"lessons_')))
    restoring.restore(io.BytesIO(rewritten(older, migrations=migrations)), replace=True)
    assert (Ticket.objects.get(), contents()["lessons_lesson"]) == (ticket, [])
