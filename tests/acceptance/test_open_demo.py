import re
import subprocess

import pytest

from superagent.demo.panel_visitor import Visitor


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_demo_leaves_a_panel_with_reviews_trials_and_a_merge(stack):
    command, shown = stack.command("demo", "--port=0"), ""
    with subprocess.Popen(command, env=stack.environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            for line in demo.stdout:
                shown += line
                if "Ctrl-C" in line:
                    break
            assert "Ctrl-C" in shown, shown
            stack.url = re.search(r"open at (\S+)/", shown)[1]
            visitor = Visitor(stack, "demo", re.search(r"password (\S+)", shown)[1])
            for path, phrases in {
                "/decisions/review/": ['id="waiting">2<', "figures-observe", "figures-backtest", "<b>75%</b>"],
                "/decisions/trials/1/": ["Done", "Would accept", "Refused by the gate"],
                "/decisions/trials/2/": ['Worse <span class="count">1<', 'Better <span class="count">2<'],
                "/decisions/": ["A Ticket has this work already."],
                "/tickets/value/": ["<b>100%</b>", "peak $0."],
            }.items():
                page = visitor.read(path)
                assert [each for each in phrases if each not in page] == [], path
        finally:
            demo.terminate()
