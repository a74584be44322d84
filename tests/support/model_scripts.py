"""These are the replies that the scripted model gives, and the functions that make a script of them."""

import re
from dataclasses import replace

from superagent.demo.standins.model import in_order, tool
from tests.support import typo_repository

ACCEPT = tool("route", action="accept", reason="It asks for a fix.", title="Fix the typo", scope="Only the typo.")
IGNORE = tool("route", action="ignore", reason="It only says thanks.")
STOP = tool("route", action="stop", reason="It calls the work off.")

COMMIT = tool("shell", command="sed -i s/Welcom/Welcome/ greet.sh && git commit -qam 'Fix the typo'")
AMEND = tool("shell", command="echo '# more' >> greet.sh && git commit -qam More")
PUBLISH = tool("publish", title="Fix the typo", body="Fixes #1")
READY = tool("report", status="ready", summary="The typo is fixed.")
FIX = (COMMIT, PUBLISH, READY)
ASK = tool("report", status="waiting", summary="There are two spellings.", question="Which one do you want?")
ANSWER = tool("report", status="ready", summary="Here is the answer.")
WAIT = tool("report", status="waiting", summary="The build is running.")
BLOCKED = tool("report", status="blocked", summary="I need access to the design.")


def shell(command):
    return tool("shell", command=command)


def about(words, name, **arguments):
    """A step that calls the tool on the message that has these words."""

    def step(call):
        trigger = re.findall(r'"trigger": (\d+)', call.text.partition(words)[0])[-1]
        return tool(name, trigger=int(trigger), **arguments)

    return step


def assessed(**changes):
    """An assessment of the typo's report that passes, but for the changes."""
    passing = {
        "rules": [{"id": "copy", "matched": True, "reason": "A typo."}, {"id": "visual", "matched": False}],
        "about_this_project": True,
        "implementation_requested": True,
        "target": "specified",
        "open_design_decision": False,
        "intent_evidence": [typo_repository.REPORT],
        "title": "Fix the typo",
        "scope": "Only the typo.",
        "reason": "It states the new wording.",
    }
    return tool("assess", **passing | changes)


def task_of(call):
    """What the model is being asked for: `route`, `stop_check`, `assess` or `work`."""
    if call.tools == ["route"]:
        return "route" if "accept" in call.schema("route")["properties"]["action"]["enum"] else "stop_check"
    return "assess" if call.tools == ["assess"] else "work"


def playing(*steps, route=ACCEPT, stop_check=IGNORE, assess=None):
    """A model that answers Evals as told, and whose worker takes these steps."""
    answers = {"work": in_order(*steps), "route": route, "stop_check": stop_check, "assess": assess or assessed()}

    def script(call):
        answer = answers[task_of(call)]
        return answer(call) if callable(answer) else answer

    return script


KILL_THE_SANDBOX = shell("echo once >> ~/runs; kill -9 $PPID")


def costing(reply, input_tokens=1000, output_tokens=100):
    return replace(reply, input_tokens=input_tokens, output_tokens=output_tokens)
