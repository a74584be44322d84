"""The demo's scripted model. It knows each issue by its title, and ignores any other request from the open panel."""

import re

from superagent.demo import project, unasked_issues
from superagent.demo.scenes import duplicate, fix, question, stop
from superagent.demo.standins.model import Call, Reply, tool


def script(call: Call) -> Reply:
    if "assess" in call.tools:
        return _assess(call)
    routing = "route" in call.tools
    if routing and "accept" not in call.schema("route")["properties"]["action"]["enum"]:
        return _check_for_stop(call)
    if _is_about(project.TITLE, call):
        return fix.ACCEPT if routing else fix.WORKER(call)
    if routing and _is_about(duplicate.TITLE, call):
        return duplicate.route(call)
    if _is_about(question.TITLE, call):
        return question.ACCEPT if routing else question.WORKER(call)
    if _is_about(stop.TITLE, call):
        return stop.ACCEPT if routing else stop.WORKER(call)
    return tool("route", action="ignore", reason="The scripted model knows only the demo's own requests.")


def _is_about(title: str, call: Call) -> bool:
    """The Thread's own title comes before those of related Threads and Tickets."""
    return call.text.partition('"title": "')[2].startswith(title)


def _check_for_stop(call: Call) -> Reply:
    if re.search(r"\bstop\b", call.text.rpartition('"requests":')[2], re.IGNORECASE):
        return tool("route", action="stop", reason="The message calls the work off.")
    return tool("route", action="ignore", reason="The message does not call the work off.")


def _assess(call: Call) -> Reply:
    report = next((each for each in unasked_issues.ALL if _is_about(each.title, call)), None)
    matched = report.matches(is_reworded=unasked_issues.REWORDED in call.text) if report else ""
    rules = call.schema("assess")["properties"]["rules"]["items"]["properties"]["id"]["enum"]
    reason = report.reason if report else "Nothing is asked for."
    return tool(
        "assess",
        rules=[{"id": rule, "matched": rule == matched} for rule in rules],
        about_this_project=True,
        implementation_requested=bool(matched),
        target="specified" if matched else "undetermined",
        open_design_decision=False,
        intent_evidence=[report.text] if report and matched else [],
        reason="The reworded rule decides it otherwise." if report and matched != report.rule else reason,
    )
