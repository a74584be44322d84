"""Each target takes its seeds, which include what the fuzzer found, within a cap on memory and processor time."""

import subprocess
import sys

import pytest

from tests.fuzz.harness import ROOT, TARGETS

OF_COMMENTS = ["markdown", "words"]


def faults(targets):
    command = [sys.executable, "-m", "tests.fuzz.replay", *targets]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return done.stdout + (done.stderr[-2000:] or "It died." if done.returncode else "")


def test_no_comment_costs_much_time_or_memory():
    assert faults(OF_COMMENTS) == ""


@pytest.mark.slow
def test_no_other_input_crashes_its_parser_or_costs_much():
    assert faults(each for each in TARGETS if each not in OF_COMMENTS) == ""
