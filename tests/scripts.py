"""Pieces of what the scripted model says."""

from superagent.demo.standins.model import in_order, tool

ACCEPT = tool("route", action="accept", reason="It asks for a fix.", title="Fix the typo", scope="Only the typo.")
IGNORE = tool("route", action="ignore", reason="It only says thanks.")

COMMIT = tool("shell", command="sed -i s/Welcom/Welcome/ greet.sh && git commit -qam 'Fix the typo'")
PUBLISH = tool("publish", title="Fix the typo", body="Fixes #1")
READY = tool("report", status="ready", summary="The typo is fixed.")
FIX = (COMMIT, PUBLISH, READY)
ASK = tool("report", status="waiting", summary="There are two spellings.", question="Which one do you want?")


def shell(command):
    return tool("shell", command=command)


def playing(*steps, route=ACCEPT):
    """A model that routes as told, and whose worker takes these steps."""
    worker = in_order(*steps)

    def script(call):
        if "route" not in call.tools:
            return worker(call)
        return route(call) if callable(route) else route

    return script
