"""Which hosts a Ticket's worker may reach, and the record of those it was refused."""

import logging

from django.db import Error as DatabaseError
from django.db import connection

from executor.models import RefusedHost
from superagent.config import store
from superagent.config.host_syntax import Endpoint
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn import turns
from superagent.work.lease import Interrupted, Lease

log = logging.getLogger(__name__)

MOST_REFUSED = 20  # for each Ticket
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
