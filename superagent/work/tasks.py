"""The Celery task. A message that is lost, late or doubled does no harm."""

from django.db import close_old_connections

from superagent.celery import app
from superagent.work import broker, database_outage, memory_release, readiness
from superagent.work.queues import Queue
from superagent.work.run import drain


@app.task(name=broker.TASK)
def look_for_work(*, queue: str) -> None:
    readiness.record_pulse(Queue(queue))
    close_old_connections()
    with database_outage.tolerated():
        database_outage.extend_expired_leases(Queue(queue))
        drain(Queue(queue))
    memory_release.give_memory_back()
