"""Which hosts a Ticket's worker may reach, the record of those it was refused, and going on once one is allowed."""

import logging
from collections import defaultdict

from django.db import Error as DatabaseError
from django.db import connection, transaction

from executor.models import RefusedHost
from superagent.config import store
from superagent.config.host_syntax import Endpoint
from superagent.core import operator_actions
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.turn import turns
from superagent.work.lease import Interrupted, Lease

log = logging.getLogger(__name__)

MOST_REFUSED = 20  # for each Ticket
ALLOWED_NOTE = "The team has allowed {host}. You can reach it now."
REFUSED_NOTE = (
    "The sandbox refused a connection to {host}, which is not an allowed host. Allowed: {allowed}. "
    "The team sees this on the Ticket, and can allow it. Do not look for another way there: "
    "do without it, or report `blocked` and name the host."
)


def allowed_hosts(source: str, stored: store.Stored | None = None) -> tuple[str, ...]:
    return tuple((stored or store.current()).document["sources"][source].get("allowed_hosts", ()))


def refused_hosts(ticket: Ticket, stored: store.Stored | None = None) -> list[str]:
    """Returns the refused hosts that have not been allowed since, oldest first. It works from prefetched rows."""
    refused = [each.host for each in ticket.refused_hosts.all()]
    allowed = allowed_hosts(ticket.mandate.workplace_id, stored) if refused else ()
    return [host for host in refused if host not in allowed]


def go_on_where_allowed(before: store.Document) -> None:
    """Tell each open Ticket of the hosts that it was refused and that have been allowed since, and let it go on."""
    stored, news = store.current(), defaultdict[int, list[str]](list)
    refusals = RefusedHost.objects.filter(ticket__outcome="")
    for ticket_id, source, host in refusals.values_list("ticket", "ticket__mandate__workplace", "host"):
        was_allowed = host in before.get("sources", {}).get(source, {}).get("allowed_hosts", ())
        if not was_allowed and host in allowed_hosts(source, stored):
            news[ticket_id].append(host)
    for ticket_id, hosts in news.items():
        with transaction.atomic():
            with locking.changing(ticket_id) as ticket:
                for host in hosts:
                    inputs.leave_note(ticket, ALLOWED_NOTE.format(host=host))
            operator_actions.retry_after_change(ticket_id)


def go_on_if_allowed_meanwhile(lease: Lease) -> None:
    """A worker may give up for a host that was allowed during its last step."""
    notes = [ALLOWED_NOTE.format(host=each.host) for each in RefusedHost.objects.filter(ticket=int(lease.key))]
    if Input.objects.filter(ticket=int(lease.key), state=Input.State.UNREAD, note__in=notes).exists():
        with lease.atomic():
            operator_actions.retry_after_change(int(lease.key))


class EgressGuard:
    """Decides on a host that was not allowed when the turn began. A refusal is recorded, and the worker told, once."""

    def __init__(self, source: str, lease: Lease) -> None:
        self._source, self._lease = source, lease
        self._told: set[str] = set()

    def admits(self, endpoint: Endpoint) -> bool:
        """Whether the endpoint has been allowed since the turn began. This runs in one of the proxy's threads."""
        host = str(endpoint)
        try:
            if host in (allowed := allowed_hosts(self._source)):
                return True
            if host not in self._told and len(self._told) < MOST_REFUSED:
                self._record(host, allowed)
                self._told.add(host)
        except (Interrupted, DatabaseError) as error:
            log.warning("The refusal of %s was not recorded: %r", host, error)
        finally:
            connection.close()
        return False

    def _record(self, host: str, allowed: tuple[str, ...]) -> None:
        with turns.holding(self._lease) as ticket:
            ticket.refused_hosts.filter(host__in=allowed).delete()
            if ticket.refused_hosts.count() < MOST_REFUSED:
                RefusedHost.objects.get_or_create(ticket=ticket, host=host)
            inputs.leave_note(ticket, REFUSED_NOTE.format(host=host, allowed=", ".join(allowed) or "none"))
