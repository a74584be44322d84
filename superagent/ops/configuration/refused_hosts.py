"""Allowing a host that a worker was refused."""

from django.db import transaction
from django.utils.translation import gettext as _

from executor.workspace.allowed_hosts import allowed_hosts
from superagent.config import store
from superagent.core.declined import Declined
from superagent.core.tickets.models import Ticket
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration


@transaction.atomic
def allow(ticket_id: int, host: str, *, by: str) -> None:
    """Add the host to the `allowed_hosts` of the Ticket's repository. All its Tickets that were refused it go on."""
    ticket, host = Ticket.objects.select_related("mandate").get(id=ticket_id), host.strip().lower()
    source = ticket.mandate.workplace_id
    store.lock()
    if host in (allowed := allowed_hosts(source)):
        return
    if host not in [each.host for each in ticket.refused_hosts.all()]:
        raise Declined(_("This Ticket was refused no such host. Add others to allowed_hosts in the configuration."))
    try:
        config_change.apply({"sources": {source: {"allowed_hosts": [*allowed, host]}}}, author=by)
    except BadConfiguration as error:
        raise Declined(str(error)) from error
