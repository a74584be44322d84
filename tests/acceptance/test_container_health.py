"""The compose file's health checks and its password for Redis, with real processes and no engine."""

import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import redis
import yaml

from superagent.demo.stack import StackError

pytestmark = pytest.mark.slow

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def test_executor_is_unhealthy_while_a_sandbox_that_it_needs_cannot_start(stack, path_with_broken_bubblewrap):
    _, _, *check = SERVICES["executor"]["healthcheck"]["test"]
    assert stack.run(*check) == "The sandbox starts."

    with pytest.raises(StackError, match=r"The sandbox cannot start\..*uid map"):
        stack.run(*check, PATH=path_with_broken_bubblewrap)

    stack.configure('execution.sandbox = "none"')
    assert "No sandbox is needed" in stack.run(*check, PATH=path_with_broken_bubblewrap)


def test_roles_are_healthy_with_a_password_on_redis_and_ask_no_proxy(stack, shared_redis, path_with_broken_bubblewrap):
    password = "p@ss:/#%41 wörd"
    with redis.Redis.from_url(shared_redis.url) as server:
        server.config_set("requirepass", password)
    stack.environment |= {"SUPERAGENT_REDIS_PASSWORD": password, "PATH": path_with_broken_bubblewrap}
    stack.start()

    proxied = {"http_proxy": "unusable://proxy"}
    for service in ("web", "scheduler"):
        _, _, option, code, _, path = SERVICES[service]["healthcheck"]["test"]
        check = [sys.executable, option, code.replace("8000", str(urlsplit(stack.url).port)), "127.0.0.1"]
        assert subprocess.run([*check, path], env=proxied).returncode == 0
        assert subprocess.run([*check, "/api/v1/tickets/"], env=proxied).returncode == 1
    assert "The sandbox cannot start, so no work will" in stack.log.read_text()
