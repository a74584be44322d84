"""SQLite's writers take their turns in order, whichever thread or process they are in."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from superagent.work.models import Work
from tests.support.waiting import until

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one write lock"),
]

OTHER_PROCESS = """
import sys
from django.conf import settings
from django.db import connection
database = {"ENGINE": "superagent.config.sqlite3", "NAME": sys.argv[1], "OPTIONS": {"timeout": 60}}
settings.configure(DATABASES={"default": database})
with connection.cursor() as cursor:
    cursor.execute("BEGIN IMMEDIATE")
    print("writing", flush=True)
    input()
"""


@contextmanager
def other_process():
    command = [sys.executable, "-c", OTHER_PROCESS]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, connection.settings_dict["NAME"]], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def write(key):
    try:
        Work.objects.create(kind="eval", key=key)
    finally:
        connection.close()


def innermost_function(thread):
    return sys._current_frames()[thread.ident].f_code.co_name


def test_threads_write_in_the_order_in_which_they_came():
    writers = [threading.Thread(target=write, args=[str(number)]) for number in range(8)]
    with transaction.atomic():
        for writer in writers:
            writer.start()
            until(lambda writer=writer: innermost_function(writer) == "wait", seconds=5)
    for writer in writers:
        writer.join()
    assert "".join(Work.objects.order_by("id").values_list("key", flat=True)) == "01234567"


def test_process_that_is_frozen_while_it_waits_holds_up_nobody():
    with ExitStack() as stack:
        with transaction.atomic():
            process = stack.enter_context(other_process())
            until(lambda: re.search(rf"-> FLOCK .* {process.pid} ", Path("/proc/locks").read_text()))
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
        write("after")


def test_wait_for_a_frozen_writer_ends_and_a_killed_one_frees_the_queue():
    with other_process() as process:
        process.stdout.readline()
        process.send_signal(signal.SIGSTOP)
        for _ in range(2):
            with connection.waiting_at_most(0.05), pytest.raises(OperationalError, match="locked"):
                write("never")
    write("after")
    assert Work.objects.get().key == "after"


def test_failed_writes_leave_the_queue():
    write("once")
    with pytest.raises(IntegrityError):
        Work.objects.create(kind="eval", key="once")
    with pytest.raises(IntegrityError), transaction.atomic():
        Work.objects.create(kind="eval", key="once")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(write, "from another thread").result()


def test_log_is_emptied_once_it_is_long():
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM work_work").fetchall()
        with transaction.atomic():
            for number in range(20):
                Work.objects.create(kind="eval", key=str(number), error="x" * 2**20)
    assert log.stat().st_size > 20 * 2**20
    Work.objects.create(kind="eval", key="next")
    assert log.stat().st_size < 2**20
