import gzip
import io
from datetime import timedelta

from django.utils import timezone

from executor.models import Step
from superagent.core.threads.models import Delivery
from superagent.core.tickets.models import Screenshot, Ticket
from superagent.ops.backups import saving
from superagent.ops.models import UnsentForm
from superagent.work.wake import wake
from tests.support.model_scripts import ANSWER
from tests.support.panel.factories import DeliveryFactory, StepFactory, TicketFactory


def test_old_records_go_and_their_ticket_can_still_resume(world):
    ticket, long_ago = world.run(ANSWER), timezone.now() - timedelta(days=91)
    failed, waiting = DeliveryFactory(outcome="failed", payload=b"{}"), StepFactory(ticket=TicketFactory())
    Screenshot.objects.create(ticket=ticket, name="a.png", data=b"")
    Ticket.objects.update(since=long_ago)
    Delivery.objects.update(received_at=long_ago)
    recent = DeliveryFactory()
    wake("prune", "records")
    world.work()
    assert (set(Delivery.objects.all()), list(Step.objects.all())) == ({failed, recent}, [waiting])
    assert not Screenshot.objects.exists()
    world.write("@acme-agent and why is that?")
    assert (ticket.history.exists(), len(world.said)) == (True, 2)
    assert "and why is that?" in world.worker_calls[-1].text


def test_form_that_was_never_sent_goes_after_a_day_and_is_in_no_backup(world):
    old, new = (UnsentForm.objects.create(sealed="a typed secret") for _ in range(2))
    UnsentForm.objects.filter(id=old.id).update(at=timezone.now() - timedelta(hours=25))
    wake("prune", "")
    world.work("short")
    saving.write(backup := io.BytesIO())
    assert (list(UnsentForm.objects.all()), b"a typed secret" in gzip.decompress(backup.getvalue())) == ([new], False)
