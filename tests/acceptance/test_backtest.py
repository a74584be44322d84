import subprocess
import threading
from collections import Counter

import pytest

from superagent.demo.configuration import github_tables, model_table
from tests.support.repository_history import judge
from tests.support.waiting import until

ISSUES, KILLED_AT = 1000, 300
PRICES = "input_usd_per_mtok = 1\noutput_usd_per_mtok = 1\n"


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_thousand_issues_with_a_kill_midway_and_no_server(stack, github, model):
    repository, killed = github.create_repository("acme/widgets"), threading.Event()
    for number in range(ISSUES):
        repository.open_issue(github.user("alice"), f"Idea {number}", "Should we rethink the greeting?")

    def hang_once(call):
        if len(model.calls) == KILLED_AT:
            killed.wait(300)
        return judge(call)

    model.script = hang_once
    stack.configure(github_tables(github, every_issue=True) + model_table(model) + PRICES)
    arguments = ["backtest", "widgets", "--max-usd=3"]
    with subprocess.Popen(stack.command(*arguments), env=stack.environment, stdout=subprocess.DEVNULL) as first:
        until(lambda: len(model.calls) >= KILLED_AT, seconds=400)
        first.kill()
    killed.set()

    lines = stack.run(*arguments).splitlines()
    assert sorted(line.split()[1] for line in lines) == sorted(f"acme/widgets#{each + 1}" for each in range(ISSUES))
    asked = Counter(call.raw for call in model.calls)
    assert (len(asked), [raw for raw in asked if asked[raw] > 1]) == (ISSUES, [model.calls[KILLED_AT - 1].raw])
    assert github.writes == []
    assert 1 < sum(sum(judge(call).usage(call)) for call in model.calls) / 1e6 < 3

    stack.configure('prompts.overrides.assessment = "Judge with care."')
    before = len(model.calls)
    lines = stack.run("backtest", "widgets", "--max-usd=0.05").splitlines()
    assert 10 < len(lines) == len(model.calls) - before < 100
    assert sum(sum(judge(call).usage(call)) for call in model.calls[before:]) / 1e6 <= 0.05
