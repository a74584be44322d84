"""Putting a Policy in force."""

from policy import versions
from policy.models import PolicyVersion
from policy.schema import Policy
from superagent.core.lessons import retirement
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import policy_notices


def adopt(policy: Policy, *, author: str) -> PolicyVersion:
    """Save the Policy in the transaction that stores the Sources' settings, and after them: they bear on Mandates too.

    Running Evals notice the new version by themselves. Running work goes on, and only affected Tickets are told.
    """
    version = versions.save(policy, author=author)
    affected = [ticket.id for ticket in policy_notices.affected_tickets(policy)]
    locking.lock_around(tickets=affected)
    for ticket_id in affected:
        with locking.changing(ticket_id) as ticket:
            if ticket.is_open:
                policy_notices.tell_of_policy(ticket, policy)
    retirement.follow_authors()
    return version
