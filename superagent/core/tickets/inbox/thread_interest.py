"""Whether a Ticket may want a Thread's next message, whoever writes it."""

from dataclasses import dataclass

from superagent import plain_sql
from superagent.core.threads.models import Source

# One statement, so an accept that commits meanwhile is seen either as a waiting message or as a Subscription.
_QUERY = """
SELECT
    thread.id,
    EXISTS (SELECT 1 FROM tickets_subscription WHERE thread_id = thread.id),
    EXISTS (
        SELECT 1 FROM threads_candidate
        WHERE thread_id = thread.id AND state = 'waiting' AND admission IN ('explicit', 'inferred')
    ),
    (SELECT COUNT(*) FROM threads_candidate WHERE thread_id = thread.id AND state = 'waiting')
FROM threads_thread AS thread WHERE source_id = %s AND key = %s
"""


@dataclass(frozen=True)
class ThreadInterest:
    thread_id: int | None = None  # None if the Thread is not stored
    has_listeners: bool = False
    is_being_judged: bool = False  # what is written during an Eval belongs to the Ticket that may come of it
    waiting: int = 0  # messages


def interest_in(source: Source, thread_key: str) -> ThreadInterest:
    found = plain_sql.rows(_QUERY, source.name, thread_key)
    return ThreadInterest(*found[0]) if found else ThreadInterest()
