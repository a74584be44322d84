"""Stored work, one claimed row at a time. No delay or lease runs out until the machine says so."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from queue import SimpleQueue

from django.utils import timezone

from superagent.core.effects.models import Effect
from superagent.demo.standins.model import say
from superagent.work import broker
from superagent.work.claim import claim_next
from superagent.work.lease import Interrupted, Lease
from superagent.work.models import Work
from superagent.work.queues import Queue
from superagent.work.run import Postponed
from tests.support.world import in_thread

DAY = timedelta(days=1)
PATIENCE_SECONDS = 60


@dataclass(eq=False)
class Holder:
    lease: Lease
    expired: bool = False
    superseded: bool = False
    call: object = None  # to the model, which an Eval waits on
    replies: SimpleQueue = None
    future: object = None
    team: object = None  # the Policy when it made that call

    @property
    def kind(self):
        return self.lease.work.kind


def run(lease):
    """As a worker process does, but with no heartbeat, and letting an unexpected error fail the test."""
    try:
        again_in = Queue(lease.work.queue).handlers()[lease.work.kind](lease)
    except Interrupted:
        lease.release()
    except Postponed as reason:
        lease.release(DAY.total_seconds(), error=str(reason))
    else:
        if again_in is None:
            lease.finish()
        else:
            lease.release(DAY.total_seconds() if again_in else 0)


class Holders:
    """An Eval runs in a thread, and stands still in each call to the model, so that anything can happen meanwhile."""

    def __init__(self, model):
        self.all = []
        self._events = SimpleQueue()
        self._threads = ThreadPoolExecutor(16)
        model.script = self._hold

    def of(self, kind):
        return [holder for holder in self.all if holder.kind == kind]

    def claim(self, row):
        """This row, unless its queue has a more urgent one. None if no slot is free."""
        Work.objects.filter(id=row.id).update(due_at=timezone.now() - DAY)
        if not (lease := claim_next(Queue(row.queue))):
            return None
        for earlier in self.of(lease.work.kind):
            earlier.superseded |= earlier.lease.key == lease.key
        self.all.append(Holder(lease))
        return self.all[-1]

    def finish(self, holder):
        self.all.remove(holder)
        run(holder.lease)

    def start_eval(self, holder):
        holder.future = self._threads.submit(in_thread, run, holder.lease)
        holder.future.add_done_callback(lambda _: self._events.put((None, None)))
        self._follow(holder)

    def answer(self, holder, reply):
        holder.replies.put(reply)
        self._follow(holder)

    def expire(self, holder):
        work, holder.expired = holder.lease.work, True
        if Work.objects.filter(id=work.id, attempt=work.attempt).update(lease_until=timezone.now() - DAY):
            broker.client().flushall()  # an Eval's lock would have run out with its lease

    def stop_the_clock(self):
        now = timezone.now()
        Work.objects.filter(lease_until__range=(now, now + DAY / 2)).update(lease_until=now + DAY)
        Effect.objects.filter(not_before__range=(now, now + DAY / 2)).update(not_before=now + DAY)

    def let_delays_pass(self):
        now = timezone.now()
        Effect.objects.filter(not_before__gt=now).update(not_before=now)
        Work.objects.filter(due_at__gt=now).update(due_at=now - timedelta(seconds=1))

    def close(self):
        Work.objects.all().delete()
        while waiting := [holder for holder in self.all if holder.call]:
            self.answer(waiting[0], say("Too late."))
        self._threads.shutdown()

    def _hold(self, call):
        replies = SimpleQueue()
        self._events.put((call, replies))
        return replies.get(timeout=PATIENCE_SECONDS)

    def _follow(self, holder):
        holder.call, holder.replies = self._events.get(timeout=PATIENCE_SECONDS)
        if not holder.call:
            self.all.remove(holder)
            holder.future.result()
