"""The history of a busy installation. A longer one only starts earlier: its latest days and its open work are the same.

Each Ticket comes with four Threads (its issue, its pull request and two issues that start nothing) and ten Triggers
(its request, three follow-ups, and three messages on each of the other issues). In the SQL, `i` is the row's id, `n`
its Ticket's, `k` its place among that Ticket's rows from 0, and `back` the number of Tickets that came later.
"""

import time

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from benchmarks.bulk_insert import choose, computed_once, day, either, insert, moment, numbers, pick, text, value
from executor.models import Step
from policy import versions
from superagent.config.schema import Execution
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision, Evidence
from superagent.core.quality import reviews
from superagent.core.threads.models import Candidate, Correlation, Delivery, Thread, Trigger
from superagent.core.tickets import models as tickets
from superagent.core.tickets.stage import Stage
from superagent.ops import planner_statistics
from superagent.work.models import Work
from superagent.work.queues import Queue

DEFAULTS = Execution()
A_DAY = 100  # Tickets
SECONDS_APART = 24 * 3600 // A_DAY

# Of the latest 300 Tickets every fifth is open, and 40 of those need a person.
IS_OPEN = "(back < 300 AND back % 5 = 0)"
STAGES = [Stage.QUEUED] * 4 + [Stage.REVIEW] * 4 + [Stage.ANSWER] * 2 + [Stage.BLOCKED, Stage.IDLE]
STAGE = either(IS_OPEN, choose("back / 5", *STAGES), "''")
OUTCOME = either(IS_OPEN, "''", choose("back", *["merged"] * 7, "closed", "completed", "dropped", "stopped"))
SOURCE = either("back % 10 = 9", "'gadgets'", "'widgets'")

_VERBS = ["Fix", "Rename", "Align", "Translate", "Shorten", "Restore", "Document"]
_THINGS = ["greeting", "tooltip", "button", "footer", "banner", "dialog", "table", "chart", "menu", "badge", "link"]
_PAGES = ["checkout", "profile", "billing", "search", "settings"]
TITLE = text(
    f"<{choose('back', *_VERBS)}> the <{choose('back', *_THINGS)}> on the <{choose('back / 7', *_PAGES)}> page"
)
PROSE = (
    "It looks wrong since the last release, on a phone as well as on a desktop. To see it, sign in, open the page "
    "and switch the language twice. I would expect it to match the other pages, as the style guide describes."
)
SAID = {"author": "alice", "listed": True, "text": PROSE}
SNAPSHOT = {"thread": "", "title": f"<{TITLE}>", "repository": "", "conversation": [SAID], "requests": [SAID]}
ANSWER = {"action": "accept", "reason": "It asks for a small fix.", "title": "A fix", "scope": "Only that."}


def _within(days: int) -> str:
    """Returns the condition that a Ticket is from the last days. Retention has taken the older rows."""
    return f"back < {days * A_DAY}"


def _key(thread: str) -> str:
    return text(f"acme/<{SOURCE}>#<{thread}>")


def _url(thread: str, kind: str = "issues") -> str:
    return text(f"https://github.example/acme/<{SOURCE}>/{kind}/<{thread}>")


ISSUE, PULL, REQUEST = "4 * n - 3", "4 * n - 2", "10 * n - 9"

# Checking millions of references would take longer than all the rest.
_IN_A_HURRY = {
    "sqlite": ["PRAGMA foreign_keys = OFF", "PRAGMA journal_mode = OFF", "PRAGMA cache_size = -200000"],
    "postgresql": ["SET session_replication_role = replica", "SET jit = off", "SET maintenance_work_mem = '256MB'"],
}


def seed(size: int) -> None:
    """Add `size` Tickets' history to an installation that has the Sources `widgets` and `gadgets` and nothing else."""
    history = _History(size)
    _execute(*_IN_A_HURRY[connection.vendor])
    with transaction.atomic():
        history.threads()
        history.triggers()
        history.tickets()
        history.turns()
        history.publications()
        history.decisions()
        history.spend()
        history.work()
    _execute(*connection.ops.sequence_reset_sql(no_style(), apps.get_models(include_auto_created=True)))
    if connection.vendor == "postgresql":
        _execute("VACUUM ANALYZE", "CHECKPOINT")  # as PostgreSQL would have done by itself in all those days
    planner_statistics.estimate()  # the statistics were dropped with the indexes
    connection.close()  # the next connection has the product's own settings


def _execute(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


class _History:
    def __init__(self, size: int) -> None:
        self._size, self._now = size, int(time.time())
        self._seconds = f"{self._now} - (back + 1) * {SECONDS_APART} + k"
        self._at = moment(self._seconds)
        self._version = value(versions.current().number)

    def _each(self, rows: int, where: str = "TRUE") -> str:
        """Returns what follows FROM in a query that gives `rows` rows for each Ticket that meets the condition."""
        columns = f"i, (i - 1) / {rows} + 1 AS n, (i - 1) % {rows} AS k, {self._size - 1} - (i - 1) / {rows} AS back"
        numbered = computed_once(f"SELECT {columns} FROM {numbers(self._size * rows)}")
        return f"{numbered} AS numbered WHERE {where}"

    def threads(self) -> None:
        actor = {"id": "1", "name": "alice"}
        opening = text({"actor": actor, "text": PROSE, "url": f"<{_url('i')}>", "at": "2020-01-01T00:00:00Z"})
        insert(
            Thread,
            self._each(4),
            id="i",
            source=SOURCE,
            key=_key("i"),
            name=_key("i"),
            title=TITLE,
            url=either("k = 1", _url("i", "pull"), _url("i")),
            private="FALSE",
            opening=opening,
            taken_at=either("k < 2", self._at, "NULL"),
            taken_title=either("k < 2", TITLE, "''"),
            taken_opening=either("k < 2", opening, "NULL"),
        )
        insert(Correlation, self._each(1), id="i", thread=PULL, source=SOURCE, key=_key(ISSUE))

    def triggers(self) -> None:
        thread = f"{ISSUE} + {choose('k', 0, 0, 0, 1, 2, 2, 2, 3, 3, 3)}"
        is_listed, url = "k IN (0, 1, 2, 3, 4, 7)", text(f"<{_url(thread)}>#issuecomment-<i>")
        sender = either(is_listed, "'alice'", text("visitor<back % 997>"))
        insert(
            Trigger,
            self._each(10),
            id="i",
            source=SOURCE,
            key=text("comment/<i>:created"),
            thread=thread,
            scope="'comments'",
            actor_id=either(is_listed, "1", "2 + back % 997"),
            actor_name=sender,
            actor_is_bot="FALSE",
            addressing=either("k = 0", "'mention'", "'none'"),
            text=text(f"<{either('k = 0', value('@acme-agent '), value(''))}><{TITLE}>. {PROSE}"),
            url=url,
            handle=text("issues/comments/<i>"),
            happened_at=self._at,
            sequence="i",
            received_at=self._at,
        )
        is_owed = f"{STAGE} = '{Stage.QUEUED}'"
        insert(
            Candidate,
            self._each(10),
            trigger="i",
            thread=thread,
            state=either("k < 4", "'owned'", either("back < 2 AND k = 9", "'unavailable'", "'decided'")),
            standing=either(is_listed, "'listed'", "'unlisted'"),
            admission=either("k < 4", "'explicit'", either(is_listed, "'inferred'", "'refused'")),
            basis=choose(
                "k",
                "listed_addressed",
                *["follow_up"] * 3,
                *(["listed_unaddressed", *["unlisted_unaddressed"] * 2] * 2),
            ),
            follow_up="k IN (1, 2, 3)",
            debt=either("k = 0", either(is_owed, "'owed'", "'settled'"), "''"),
        )
        insert(
            Delivery,
            self._each(10, _within(DEFAULTS.keep_deliveries_days)),
            id="i",
            source=SOURCE,
            kind="'github'",
            receiver="'main'",
            guid=text("72d3162e-cc78-11e3-81ab-<i>"),
            event="'issue_comment'",
            thread_key=_key(thread),
            url=url,
            sender=sender,
            scope="'comments'",
            outcome="'stored'",
            received_at=self._at,
        )

    def tickets(self) -> None:
        insert(
            tickets.Ticket,
            self._each(1),
            id="n",
            name=text("a-small-fix-<n>"),
            title=TITLE,
            thread=ISSUE,
            created_at=self._at,
            outcome=OUTCOME,
            stage=STAGE,
            since=self._at,
            waited_seconds="back % 7200",
            report=either(f"{STAGE} = '{Stage.QUEUED}'", "NULL", "2 * n"),
            question=either(f"{STAGE} = '{Stage.ANSWER}'", value("Should the **old** wording stay in `docs/`?"), "''"),
            base_branch="'main'",
            branch=text("superagent/a-small-fix-<n>"),
            micro_usd="200000",
            tokens="400000",
            steps="5",
        )
        insert(
            tickets.Mandate,
            self._each(1),
            ticket="n",
            trigger=REQUEST,
            policy_version=self._version,
            strength="'explicit'",
            basis="'listed_addressed'",
            workplace=SOURCE,
            repository=text(f"acme/<{SOURCE}>"),
            scope=TITLE,
            request=text(SNAPSHOT),
        )
        insert(
            tickets.MandateEnd,
            self._each(1, f"{OUTCOME} = 'stopped'"),
            mandate="n",
            status="'withdrawn'",
            reason=value([{"code": "stopped_by", "by": "alice"}]),
            created_at=self._at,
        )
        request = pick("k", REQUEST, "NULL")
        insert(
            tickets.Subscription, self._each(2), id="i", ticket="n", thread=f"{ISSUE} + k", own="TRUE", request=request
        )

    def turns(self) -> None:
        is_pending = f"k = 1 AND {STAGE} = '{Stage.QUEUED}'"
        ran_at = either(is_pending, "NULL", self._at)
        insert(
            tickets.Assignment,
            self._each(2),
            id="i",
            ticket="n",
            state=either(is_pending, "'pending'", "'ended'"),
            created_at=self._at,
            started_at=ran_at,
            ended_at=ran_at,
        )
        insert(
            tickets.Input,
            self._each(4),
            id="i",
            ticket="n",
            trigger=f"{REQUEST} + k",
            **dict.fromkeys(["listed", "explicit", "owned"], "TRUE"),
            state="'read'",
            read_after="2 * n - 1",
            created_at=self._at,
        )
        waits = either(f"{STAGE} IN ('{Stage.ANSWER}', '{Stage.IDLE}')", "'waiting'", "'ready'")
        insert(
            tickets.Report,
            self._each(2),
            id="i",
            ticket="n",
            status=pick("k", "'progress'", either(f"{STAGE} = '{Stage.BLOCKED}'", "'blocked'", waits)),
            summary=value(PROSE),
            created_at=self._at,
        )
        message = value({"kind": "response", "parts": [{"part_kind": "text", "content": PROSE}]})
        insert(
            Step,
            self._each(10, _within(DEFAULTS.keep_transcripts_days)),
            id="i",
            ticket="n",
            message=message,
            created_at=self._at,
        )

    def publications(self) -> None:
        insert(
            tickets.PullRequest,
            self._each(1, f"{OUTCOME} NOT IN ('completed', 'dropped')"),
            id="n",
            ticket="n",
            thread=PULL,
            url=_url(PULL, "pull"),
            # Nobody reads a stopped Ticket's pull request again, so it stays open here.
            state=either(f"{OUTCOME} IN ('', 'stopped')", "'open'", OUTCOME),
            draft="FALSE",
            base="'main'",
            head_sha=text(f"<n * 7919 % 100003>{'f' * 30}<n>"),
        )
        branch = "superagent/a-small-fix-<n>"
        payloads = [
            {"do": "react", "handle": f"issues/comments/<{REQUEST}>", "reaction": "accepted"},
            {"do": "push", "branch": branch, "sha": "f" * 40},
            {"do": "propose", "branch": branch, "base": "main", "title": f"<{TITLE}>", "body": PROSE, "draft": False},
            {"do": "say", "text": PROSE},
        ]
        insert(
            Effect,
            self._each(4),
            id="i",
            allowance=text("<n>:<k>"),
            lane=text("ticket:<n>"),
            purpose=choose("k", "reaction", "publication", "publication", "result"),
            payload=pick("k", *map(text, payloads)),
            thread=ISSUE,
            trigger=REQUEST,
            ticket_id="n",
            state=either("k = 3 AND back % 1000 = 1", "'failed'", "'sent'"),
            attempts="1",
            url=_url(ISSUE),
            **dict.fromkeys(["not_before", "first_attempt_at", "created_at", "ended_at"], self._at),
        )

    def decisions(self) -> None:
        """Insert each Ticket's accept, and for each other issue an assessment and two refusals by the gate."""
        ignored = [["no_rule_matched"], *[["gate_refused", "unlisted_unaddressed"]] * 2]
        insert(
            Decision,
            self._each(7),
            id="i",
            thread=f"{ISSUE} + {choose('k', 0, 2, 2, 2, 3, 3, 3)}",
            kind=either("k = 0", "'accept'", "'ignore'"),
            reasons=choose("k", ["explicit_request"], *ignored * 2),
            answer=either("k IN (0, 1, 4)", value(ANSWER), "NULL"),
            ticket=either("k = 0", "n", "NULL"),
            policy_version=self._version,
            created_at=self._at,
        )
        trigger = f"{REQUEST} + {either('k = 0', '0', 'k + 3')}"
        insert(Decision.triggers.through, self._each(7), id="i", decision="i", trigger=trigger)
        insert(
            Evidence,
            self._each(7, f"k IN (1, 4) AND {_within(reviews.WINDOW.days)}"),
            decision="i",
            mode="'observe'",
            positive="FALSE",
            weight=either("back % 50 = 0", "50", "0"),
            case=text({"snapshot": SNAPSHOT}),
            created_at=self._at,
        )

    def spend(self) -> None:
        insert(
            tickets.Day,
            numbers(self._size // A_DAY + 1),
            date=day(f"{self._now} - (i - 1) * 24 * 3600"),
            micro_usd=f"200000 * {A_DAY}",
            tokens=f"400000 * {A_DAY}",
        )
        insert(
            tickets.Charge,
            self._each(5),
            id="i",
            day=day(self._seconds),
            ticket="n",
            model="'scripted'",
            micro_usd="40000",
            tokens="80000",
            inferred="FALSE",
            settled="TRUE",
            created_at=self._at,
        )

    def work(self) -> None:
        queued = tickets.Ticket.objects.filter(stage=Stage.QUEUED)
        Work.objects.bulk_create(Work(kind="turn", key=str(each.id), queue=Queue.TURNS) for each in queued)
