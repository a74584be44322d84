"""Prometheus metrics. Each scrape reads the database, so every web process gives the same figures."""

from collections import Counter
from collections.abc import Iterator, Mapping

import redis
from django.db.models import Count, Max, Min
from django.utils import timezone
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from superagent.config import store
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Delivery, Trigger
from superagent.core.tickets.models import Day, Ticket
from superagent.core.tickets.spend_caps import MICRO
from superagent.core.tickets.stage import Stage
from superagent.ops.health import database_probe, needs_a_person, system_problems
from superagent.work import readiness
from superagent.work.models import FAILURES_IN_A_ROW, Work
from superagent.work.pause import is_paused
from superagent.work.queues import Queue

COUNTED = {"deliveries": Delivery, "triggers": Trigger, "decisions": Decision, "tickets": Ticket, "effects": Effect}


def exposition() -> bytes:
    return generate_latest(_Collector())


class _Collector:
    def collect(self) -> Iterator[Metric]:
        yield _gauge("database_writable", "1 while it takes writes.", not database_probe.why_unwritable())
        yield from _people()
        yield from _work()
        yield from _spend()
        for name, model in COUNTED.items():
            # The latest id: counting a million rows at each scrape would cost more than all the rest.
            latest = model._default_manager.aggregate(latest=Max("id"))["latest"]
            yield CounterMetricFamily(f"superagent_{name}", f"{name.capitalize()} stored so far.", latest or 0)


def _people() -> Iterator[Metric]:
    needs = needs_a_person.needs()
    waited = (timezone.now() - needs[-1].since).total_seconds() if needs else 0
    stages = Counter(Ticket.objects.filter(stage__in=Stage.values).values_list("stage", flat=True))
    yield _gauge("needs_a_person", "Rows in the needs-a-person queue.", len(needs))
    yield _gauge("needs_a_person_oldest_seconds", "How long its oldest row has waited.", waited)
    yield _gauge("problems", "System problems that the panel shows.", len(system_problems.problems()))
    yield _by("stage", "open_tickets", "Open Tickets.", {stage: stages[stage] for stage in Stage.values})


def _work() -> Iterator[Metric]:
    try:
        silent = set(readiness.silent_queues())
    except redis.RedisError:
        silent = set(Queue)
    due = Work.objects.claimable().values_list("queue").annotate(Count("id"), Min("due_at")).order_by()
    now = timezone.now()
    counts = {queue: count for queue, count, _ in due}
    ages = {queue: max((now - oldest).total_seconds(), 0) for queue, _, oldest in due}
    yield _by("queue", "queue_up", "1 while messages reach a worker.", {each: each not in silent for each in Queue})
    yield _by("queue", "work_due", "Work that could run now.", {each: counts.get(each, 0) for each in Queue})
    yield _by("queue", "work_due_oldest_seconds", "Its longest wait.", {each: ages.get(each, 0) for each in Queue})
    failing = Work.objects.filter(failures__gte=FAILURES_IN_A_ROW).count()
    yield _gauge("work_failing", "Work that has failed three times in a row.", failing)
    slots_used = Work.objects.exclude(slot=None).count()
    yield _gauge("slots_used", "Turns and test runs that are running.", slots_used)
    yield _gauge("slots", "The limit on them.", store.current().execution.max_workers)
    yield _gauge("paused", "1 during a pause.", is_paused())


def _spend() -> Iterator[Metric]:
    today = Day.objects.filter(date=timezone.now().date()).first() or Day()
    yield _gauge("spend_today_usd", "Spent and reserved in this UTC day.", today.micro_usd / MICRO)
    yield _gauge("spend_today_tokens", "The same in tokens.", today.tokens)
    yield _gauge("spend_cap_usd", "The day's cap.", store.current().execution.daily_usd)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"superagent_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"superagent_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family
