"""schemathesis against the OpenAPI description, on an installation that has a row of every kind."""

import subprocess
import sys

import pytest

from tests.support.model_scripts import ASK

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance,ignored_auth"


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_no_request_gives_a_server_error_or_an_undescribed_answer(world, bearer, tmp_path):
    world.run(ASK)
    world.report_unasked(mode="observe")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{world.url}/api/v1/schema/", f"--checks={CHECKS}"]
    options = [f"--header=Authorization: {bearer['Authorization']}", "--seed=0", "--max-examples=15", "--no-color"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
