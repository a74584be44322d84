"""What runs all the time reads no history. SQLite's plans do not depend on the rows, so a few are enough to tell."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from superagent.core import intake, polling
from superagent.core.evals import duplicates
from superagent.core.ports.forge import Workplace
from superagent.core.quality import review_queue, reviews
from superagent.core.threads.models import Source
from superagent.ops import database, planner_statistics
from superagent.ops.health import needs_a_person, system_problems
from tests.support.panel import factories as make

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by the rows that it has")

# A whole table, a whole index that is not a partial one, or all of a Source's rows.
READS_HISTORY = re.compile(
    r"SCAN (threads|tickets|evals|effects)_(?!source|delivery USING INDEX kept_deliveries)|\(source_id=\?\)"
)

READS = {
    "queue": lambda source: needs_a_person.newest(1),
    "health": lambda source: system_problems.problems(),
    "poll": lambda source: list(polling.watched_pull_requests(source).order_by("id")),
    "push": lambda source: intake.notice_commit(source, head="", base="main"),
    "check": lambda source: intake.notice_commit(source, head="f" * 40, base=""),
    "duplicates": lambda source: duplicates.similar_tickets(["typo"], Workplace("widgets", "acme/widgets"), set),
    "reviews": lambda source: (review_queue.waiting().count(), reviews.rerunnable().count()),
}


@pytest.mark.parametrize("name", READS)
def test_frequent_read_goes_through_no_history(db, redis_server, name):
    make.install()
    make.TicketFactory(stage="person/review")
    planner_statistics.estimate()
    with CaptureQueriesContext(connection) as queries:
        READS[name](Source.objects.get(name="widgets"))
    selects = [each["sql"] for each in queries if each["sql"].startswith("SELECT")]
    with connection.cursor() as cursor:
        steps = [row[-1] for sql in selects for row in cursor.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()]
    assert steps
    assert [step for step in steps if READS_HISTORY.search(step)] == []


def test_every_start_gives_the_estimates_that_are_missing_and_keeps_the_others(transactional_db):
    def estimates():
        with connection.cursor() as cursor:
            return sorted(cursor.execute("SELECT idx, stat FROM sqlite_stat1").fetchall())

    database.migrate()
    given = estimates()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_stat1 WHERE idx = 'triggers_of_source'")
    database.migrate()
    assert estimates() == given
    assert ("triggers_of_source", planner_statistics.BY_SOURCE) in given
