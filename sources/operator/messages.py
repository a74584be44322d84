"""Turning an operator's words into an Event, which intake then treats like any other."""

import uuid

from django.db import transaction
from django.utils import timezone

from policy.gate import Addressing
from sources.operator.threads import SCOPE, new_thread, operator_source
from superagent.config import store
from superagent.config.schema import RepositorySettings
from superagent.config.text import storable
from superagent.core import intake, operator_actions
from superagent.core.ports.events import Actor, Event, Message, ThreadFacts
from superagent.core.threads.models import Source, Trigger
from superagent.core.tickets.models import Ticket


def workplaces() -> list[str]:
    """Returns the Sources that a request may name: those that are switched on and are a repository."""
    sources = Source.objects.filter(enabled=True, name__in=store.current().names("sources")).order_by("name")
    return [each.name for each in sources if issubclass(each.port.settings_schema or object, RepositorySettings)]


def request(workplace: str, text: str, by: Actor) -> Trigger:
    """Open a Thread, which goes through Eval. `workplace` is one of `workplaces()`."""
    title = storable(text).strip().partition("\n")[0].strip()
    return _take(new_thread(workplace, title), text, by)


@transaction.atomic
def reply(ticket: Ticket, text: str, by: Actor) -> Trigger:
    """Write to a Thread to which only this Ticket listens. Raises Declined."""
    fresh = new_thread(ticket.mandate.workplace_id, ticket.title)
    return _take(operator_actions.thread_for_replies(ticket.id, operator_source(), fresh), text, by)


def _take(thread: ThreadFacts, text: str, by: Actor) -> Trigger:
    key, text = uuid.uuid4().hex, storable(text)
    message = Message(actor=by, text=text, url="", at=timezone.now())
    event = Event(key, thread, message, SCOPE, Addressing.DIRECT, handle=key, remainder=text)
    trigger = intake.take(operator_source(), event)
    assert trigger, "its key is new"
    return trigger
