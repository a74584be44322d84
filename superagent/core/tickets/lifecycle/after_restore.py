"""Finding the pull request that a Ticket had opened after the backup from which the installation was restored."""

from django.db import transaction

from policy import versions
from superagent.core.effects import keys
from superagent.core.ports.forge import PullState, PullText
from superagent.core.threads.thread_store import store_thread
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle import pull_requests
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import awaited_replies

FOUND = (
    "The host was restored from a backup and has forgotten some of your work: you have opened {url} already, from the "
    "branch `{branch}`. Look at what it holds before you change anything. If it does the job, report `ready`."
)


def pull_request_key(ticket: Ticket) -> str:
    """Returns the key that marks the Ticket's pull requests. Any Ticket for the same request has the same one."""
    return keys.key_for(ticket.mandate.trigger, "pull request").hex


def find_own_pull_request(ticket: Ticket) -> None:
    """Make the pull request the Ticket's again, which ends the Ticket if it is over. This calls the Forge."""
    request = ticket.mandate.trigger
    if ticket.pull_request or not keys.predates_restore(request):
        return
    if not (facts := ticket.mandate.forge().find_proposed(pull_request_key(ticket), request.happened_at)):
        return
    with transaction.atomic():  # not under a lease, as ending the Ticket cancels the turn that has found this
        thread = locking.lock_thread(store_thread(ticket.mandate.workplace, facts.thread).id, tickets=[ticket.id])
        with locking.changing(ticket.id) as locked:
            locked.branch = facts.branch
            if facts.state is PullState.OPEN:
                inputs.leave_note(locked, FOUND.format(url=facts.thread.url, branch=facts.branch))
            else:  # people have dealt with it, so nobody waits for a word
                awaited_replies.settle(awaited_replies.requests(locked))
            # Nothing says which of its words are people's, so all of them are kept.
            policy = versions.current().policy
            pull_requests.record_published(locked, thread, facts, policy, written=PullText(), as_draft=True)
    ticket.refresh_from_db()
