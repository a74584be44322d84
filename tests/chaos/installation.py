"""The chaos run's installation: `serve`, and a second worker role and executor role as on another machine."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psycopg

from superagent.demo.stack import Stack
from tests.support import processes
from tests.support.installations.separate_roles import with_model
from tests.support.waiting import until

RIVALS = ("second worker", "second executor")
ROLES = ("web", "worker", "executor", "scheduler", *RIVALS)
EXECUTORS = ("executor", "second executor")
SET_UP_SECONDS = "1.5001"  # an argument by which a running set-up can be found
PREPARE = f"echo begun > ~/set-up; sleep {SET_UP_SECONDS}; echo ended >> ~/set-up"


class Installation(Stack):
    """Each executor asks for a model that is named after it, so a call shows who made it."""

    def __init__(self, directory, redis, postgres, model):
        database = {"DATABASE_URL": postgres.new_database()} if postgres else {}
        super().__init__(directory, {"REDIS_URL": redis.url} | database | with_model(model, "executor"))
        self.redis, self.postgres, self._model, self._rivals = redis, postgres, model, {}

    def start_rival(self, role):
        with (self.directory / f"{role}.log").open("ab") as log:
            variables = self.environment | with_model(self._model, role)
            command = self.command(role.removeprefix("second "))
            self._rivals[role] = subprocess.Popen(command, env=variables, stdout=log, stderr=log, process_group=0)

    def pid(self, role):
        """Returns the id of the role's process, or None while `serve` has not started it again."""
        if role in RIVALS:
            return role in self._rivals and self._rivals[role].pid
        children = processes.children(self.process.pid) if self.process else []
        return next((pid for pid in children if role in processes.arguments(pid)), None)

    def kill(self, role):
        pid = until(lambda: self.pid(role))
        if role in RIVALS:  # as when its container dies
            os.killpg(pid, signal.SIGKILL)
            self._rivals[role].wait()
            self.start_rival(role)
        else:
            os.kill(pid, signal.SIGKILL)

    def kill_serve(self):
        everything = processes.descendants(self.process.pid)
        self.process.kill()
        self.process.wait()
        until(lambda: not any(map(processes.is_running, everything)))
        self.log.rename(self.log.with_name(f"serve-{self.process.pid}.log"))
        self.start(urlsplit(self.url).port)

    def send(self, role, number):
        """Signal a role. An executor's sandboxes and git commands run on."""
        os.kill(until(lambda: self.pid(role)), number)

    def stop(self):
        for rival in self._rivals.values():
            rival.send_signal(signal.SIGCONT)
            rival.terminate()
        super().stop()
        for rival in self._rivals.values():
            with suppress(subprocess.TimeoutExpired):
                rival.wait(20)

    def kill_rivals(self):
        for rival in self._rivals.values():
            rival.kill()
            rival.wait()

    def sandboxes(self):
        children = [child for role in EXECUTORS if (pid := self.pid(role)) for child in processes.children(pid)]
        # The executor also starts bubblewrap to measure a Ticket's directory, with no runner in it.
        return [pid for pid in children if any(each.endswith("runner.py") for each in processes.arguments(pid))]

    def rows(self, query):
        url = self.environment.get("DATABASE_URL")
        with closing(psycopg.connect(url) if url else sqlite3.connect(self.home / "db.sqlite3")) as connection:
            return connection.execute(query).fetchall()
