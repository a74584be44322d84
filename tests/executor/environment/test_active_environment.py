"""What is on a worker's PATH and in its variables, and what it is told of that."""

import sys
from pathlib import Path

import pytest

from executor.environment.setup.prepare import without_credentials
from superagent.ops.configuration.config_file import BadConfiguration
from tests.support.world import configure

PYTHON = Path(sys.executable).resolve()


@pytest.mark.slow
def test_what_prepare_made_is_active_and_described(world, worker):
    world.repository.commit("main", {"requirements.txt": "pytest\n", "tests/test_it.py": "import pytest\n"})
    configure(f"""
        sources.widgets.prepare = '''
        {PYTHON} -m venv --without-pip ~/env && mkdir -p node_modules/.bin
        ln -s /bin/echo ~/env/bin/pytest && ln -s /bin/echo node_modules/.bin/jest'''
    """)
    seen = worker.run(python="python -c 'import sys; print(sys.prefix)'", tools="pytest one; jest two; uv --version")
    assert seen["python"] == "/home/agent/env"
    assert seen["tools"].startswith("one\ntwo\nuv ")
    told = world.worker_calls[0].text
    assert "-m venv --without-pip ~/env" in told
    assert "/home/agent/env/bin" in told
    assert "Tests: `" in told


@pytest.mark.slow
def test_env_and_path_hold_for_set_up_and_the_worker(world, worker, tmp_path):
    (tool := tmp_path / "tools" / "sed").parent.mkdir()
    tool.write_text('#!/bin/sh\n[ "$1" = --whose ] && echo "ours $MODE $PORT $CI" || exec /bin/sed "$@"')
    tool.chmod(0o755)
    configure(f"""
        [sources.widgets]
        prepare = "sed --whose > ~/prepared"
        env = {{ MODE = "test", PORT = 8080, CI = true, GONE = "" }}
        path = ["{tool.parent}"]
    """)
    seen = worker.run(set_up="cat ~/prepared", own="sed --whose; printenv GONE", write=f"touch {tool}")
    assert seen["set_up"] == seen["own"] == "ours test 8080 true"
    assert "Read-only file system" in seen["write"]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("env.PATH = '/opt/bin'", "use the key path"),
        ("env.TOKEN = { env = 'TOKEN' }", "use prepare_env"),
        ("env = { file = '.env' }", "use prepare_env"),
        ("env.'A B' = 'c'", "letters, digits and underscores"),
        ("path = ['bin']", "absolute path"),
        ("path = ['/a:/b']", "without a colon"),
    ],
)
def test_bad_variable_or_directory_is_refused_with_its_cause(keys, cause):
    with pytest.raises(BadConfiguration, match=cause):
        configure(f"[sources.widgets]\nkind = 'github'\naccount = 'main'\nrepository = 'a/b'\n{keys}")


@pytest.mark.django_db
@pytest.mark.parametrize(
    "command",
    [
        "pip install -i https://team:hunter2@packages.example.com/simple -r requirements.txt",
        "NPM_TOKEN=hunter2 npm ci",
        "export API_KEY='a hunter2'; make",
        "npm config set //packages.example.com/:_authToken hunter2 && npm ci",
        "login --password hunter2",
        "curl -u team:hunter2 -O https://packages.example.com/tool",
        "curl -H 'Authorization: Bearer hunter2' -O https://packages.example.com/tool",
        "poetry config http-basic.team team hunter2",
    ],
)
def test_credential_typed_into_prepare_is_not_shown(command):
    assert "hunter2" not in without_credentials(command)
