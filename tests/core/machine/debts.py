"""The invariant on answers. What is owed and what settles it is the History's word, not the product's."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from superagent.core.effects.models import Effect
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Input, Ticket
from superagent.ops.health.needs_a_person import needs
from superagent.work.models import Work


def every_owed_request_is_in_hand(history):
    """Any work that could lead to a word counts as under way. Each example ends by running it all."""
    owed = [message for message in history.messages if message.owed]
    if not owed:
        return
    work = set(Work.objects.values_list("kind", "key"))
    held = Input.objects.filter(trigger__in=[message.trigger for message in owed], state__in=["unread", "read"])
    holders = list(held.values_list("trigger", "ticket"))
    unsent = Effect.objects.filter(state="pending").values_list("thread__name", "lane")
    speaking = {thread for thread, lane in unsent if ("send", lane) in work}
    queue = None
    for message in owed:
        jobs = [history.jobs[ticket] for trigger, ticket in holders if trigger == message.trigger]
        tickets = {job.id for job in jobs if message.thread in job.threads}
        if message.thread in speaking or _is_under_way(message, tickets, work):
            continue
        queue = _queue_in_an_hour() if queue is None else queue
        assert any(_shows(need, message, tickets) for need in queue), f"nobody will answer or see {message}"


def _is_under_way(message, tickets, work):
    if any(("turn", str(ticket)) in work or ("send", f"ticket {ticket} to forge") in work for ticket in tickets):
        return True
    return ("eval", str(Trigger.objects.values_list("thread", flat=True).get(id=message.trigger))) in work


def _shows(need, message, tickets):
    if need.kind == "unsent":
        return need.thread.name == message.thread
    return need.trigger == message.trigger if need.trigger else need.ticket in tickets


def _queue_in_an_hour():
    earlier = timezone.now() - timedelta(minutes=61)
    with transaction.atomic():
        Ticket.objects.update(since=earlier)
        Trigger._base_manager.update(received_at=earlier)
        queue = needs()
        transaction.set_rollback(True)
    return queue
