"""The tags that say why work waits: the pause, and what one Ticket waits for."""

from django import template

from superagent.core.tickets.models import Ticket
from superagent.ops.health.reply_hints import without_reply_hint
from superagent.ops.health.ticket_waits import Wait, Waits
from superagent.work.models import Pause

register = template.Library()
register.filter(without_reply_hint)


@register.simple_tag
def current_pause() -> Pause | None:
    return Pause.objects.first()


@register.simple_tag(takes_context=True)
def wait_of(context: template.RequestContext, ticket: Ticket) -> Wait | None:
    """All Tickets of a page share one reading, which is kept on its request."""
    waits: Waits = vars(context.request).setdefault("ticket_waits", Waits())
    return waits.of(ticket)
