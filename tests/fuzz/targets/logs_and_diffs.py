"""A CI job's log, and patches."""

from panel.display.diff import files_of
from sources.github.forge.job_logs import COLOURS_AND_TIMES
from superagent.core.tickets.turn.log_excerpts import Log, likeness
from tests.fuzz.inputs import parts_of

LONGEST = 200_000
SEEDS = [
    "2026-01-01T10:00:00.0Z \x1b[31m«FAILED» a\nE  assertion x failed\nTraceback (most\n##[error]a¦test (node, 20, a)",
    "error[E1]: panicked at 0xabcdef12 in 1m 2.5 secs on runner-name: a1 machine_2 ERROR fatal: ✕ 12:00:00,5¦a (3.1)",
    "diff --git a/a b/a\nindex 1\n--- a/a\n+++ b/a\n@@ -«1»,2 +1 @@\n-a\n+b\n c\nrename to d\n",
]


def run(data):
    text, check = parts_of(data, 2)
    log = Log(COLOURS_AND_TIMES.sub("", text))
    log.last_parts(2000, without=log.failing_parts(2000))
    log.failing_lines()
    likeness(log.failure(), check[:100] or "test")
    files_of(text)
