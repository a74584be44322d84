"""These are the Redis and PostgreSQL servers that the tests start on sockets of their own."""

import os
import pwd
import shutil
import signal
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import redis

from superagent.cli.roles.private_redis import redis_command
from tests.support.waiting import until


class Server:
    process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self.process = self.spawn()
        until(self.answers)

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


class Redis(Server):
    def __init__(self, socket):
        self.socket = socket
        self.url = f"unix://{socket}"

    def spawn(self):
        return subprocess.Popen(redis_command(self.socket))

    def answers(self):
        try:
            with redis.Redis.from_url(self.url) as client:
                return client.ping()
        except redis.RedisError:
            return False


class Postgres(Server):
    def __init__(self, directory, *, durable=False):
        self.directory = Path(directory)
        self._durable = durable
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = Path(initdb).resolve().parent
        self._as_user = {"cwd": directory}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(directory, nobody.pw_uid, nobody.pw_gid)
            self._as_user |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        options = ["--username=superagent", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *options, "data"], check=True, capture_output=True, **self._as_user)

    def url(self, name="postgres"):
        return f"postgresql://superagent@/{name}?host={self.directory}"

    def new_database(self):
        name = f"stack_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def spawn(self):
        command = [self._programs / "postgres", "-D", "data", "-k", self.directory, "-h", ""]
        command += ["-c", "max_connections=300"]  # as in docker-compose.yml
        command += [] if self._durable else ["-F"]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as_user)

    def answers(self):
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True
