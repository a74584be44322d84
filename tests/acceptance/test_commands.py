"""A wrong call exits non-zero, names the cause and shows no traceback."""

import socket
import subprocess

import pytest

from superagent.demo.configuration import github_tables
from superagent.demo.stack import StackError


def refusal(stack, *arguments, **variables):
    with pytest.raises(StackError) as error:
        stack.run(*arguments, **variables)
    assert "Traceback" not in str(error.value)
    return str(error.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://localhost/superagent"),
        ("DATABASE_URL", "postgresql:///superagent?host=/nowhere"),
        ("REDIS_URL", "localhost:6379"),
        ("SUPERAGENT_HOME", "/dev/null/state"),
        ("SUPERAGENT_URL", "agent.example.com"),
        ("SUPERAGENT_MODEL", "deepseek-flash"),
    ],
)
def test_bad_variable_is_named(stack, name, value):
    assert name in refusal(stack, "serve", "--port=0", **{name: value})


@pytest.mark.slow
def test_bad_file_on_standard_input_names_its_key(stack):
    command = stack.command("config", "apply", "-")
    done = subprocess.run(command, env=stack.environment, input=b"execution.max_workers = 99", capture_output=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[1:] == [b"execution.max_workers: must be less than or equal to 16"]


@pytest.mark.slow
def test_process_whose_key_cannot_read_the_secrets_refuses_to_start(stack, github):
    stack.configure(github_tables(github))
    assert "SUPERAGENT_SECRET_KEY" in refusal(stack, "serve", "--port=0", SUPERAGENT_SECRET_KEY="another key")


@pytest.mark.slow
def test_port_that_is_taken_is_named(stack):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(stack, "serve", f"--port={taken.getsockname()[1]}")


@pytest.mark.slow
def test_commands_that_start_together_on_an_empty_directory_all_succeed(stack):
    command = stack.command("token", "create", "ci")
    started = [subprocess.Popen(command, env=stack.environment, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    tokens = {process.communicate()[0] for process in started}
    assert [len(token.split()) for token in tokens] == [1, 1, 1]
