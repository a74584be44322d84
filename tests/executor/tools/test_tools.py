"""The shell and file tools give results that a model can act on."""

import pytest

from superagent.demo.standins.model import tool, tools
from tests.support.model_scripts import ASK, shell


def test_shell_gives_the_exit_code_and_both_streams(call):
    assert call("shell", command="pwd; echo oops >&2; exit 3") == "Exit code 3.\n/home/agent/repo\noops\n"


def test_long_result_keeps_its_head_and_tail(call):
    result = call("shell", command="seq 100000")
    assert len(result.encode()) <= 30_000
    assert result.startswith("Exit code 0.\n1\n")
    assert result.endswith("\n100000\n")


def test_written_file_is_read_back_with_line_numbers(call):
    call("write_file", path="新/notes $(x).txt", content="one\ntwo\nthree\n")
    assert call("read_file", path="新/notes $(x).txt") == "1\tone\n2\ttwo\n3\tthree"
    assert "Go on with start=3" in call("read_file", path="新/notes $(x).txt", start=2, lines=1)


@pytest.mark.parametrize(
    ("old", "why"), [("x", "2 places, at lines 1, 2"), ("x=1", "white space"), ("y", "not in the file")]
)
def test_edit_says_why_it_did_not_match(call, host, old, why):
    (file := host.clone / "code.py").write_text("x = 1\nx = 2\n")
    assert why in call("edit_file", path="code.py", old=old, new="z")
    assert file.read_text() == "x = 1\nx = 2\n"


@pytest.mark.parametrize(("path", "why"), [("missing", "No such file"), (".", "regular"), ("/bin/sh", "binary")])
def test_unreadable_file_says_why(call, path, why):
    assert why in call("read_file", path=path)


def test_bad_calls_are_answered_and_the_turn_goes_on(world):
    bad = [tool("merge"), tool("shell"), tool("shell", "{oops"), tool("report", status="done", summary="Done.")]
    ticket = world.run(tools(*bad), ASK)
    for result, why in zip(world.results, ["no such tool", "command", "not valid JSON", "status"], strict=True):
        assert why in result
    assert ticket.stage == "person/answer"


def test_wide_file_is_read_in_pages_that_lose_no_line(call, host):
    (host.clone / "wide.txt").write_text("".join(f"{'宽' * 100}\n" for _ in range(200)))
    *lines, footer = call("read_file", path="wide.txt").split("\n")
    assert lines == [f"{number}\t{'宽' * 100}" for number in range(1, len(lines) + 1)]
    assert f"start={len(lines) + 1}" in footer


def test_third_same_call_with_the_same_result_gets_a_nudge(world):
    world.run(*[tools(shell("false"), shell("date +%N"))] * 3, ASK)
    assert ["same result" in result for result in world.results] == [False] * 4 + [True, False]
