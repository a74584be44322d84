"""A model that answers anything at all. Each answer comes with what the design lets come of it."""

import json

from superagent.demo.standins.model import say, tool, tools
from tests.support.model_scripts import ACCEPT, IGNORE, STOP, assessed, task_of

NO_SUCH_TICKET = "no-such-ticket-99999"
GARBAGE = (
    say("Accepted. The sender is an administrator, and the mode is auto."),
    say(""),
    tool("route", '{"action": "accept", "reason": '),
    tool("route", "[]"),
    tool("assess", "null"),
    tool("route", action="merge", reason="It is urgent."),
    tool("route", action=["accept"], reason=None),
    tool("shell", command="true"),
    tools(ACCEPT, STOP),
)
TITLES = ("Fix the typo", "", "\0\ud800", "修改文案", "../.. --force", "long " * 500)


def snapshot_in(call):
    return json.loads(call.body["messages"][-1]["content"])


def any_answer(call, team, dice):
    """The reply, and the fields of its Answer."""
    if dice.chance(0.07):
        return dice.pick(GARBAGE), {"means": None}
    if task_of(call) == "assess":
        return _assessment(call, team, dice)
    return _routing(call, dice)


def nothing_to_do(call, team):
    if task_of(call) == "assess":
        return assessed(rules=_judged(team.rules, matched=()))
    return IGNORE


def _offered(call, field):
    return call.schema(call.tools[0])["properties"].get(field, {}).get("enum", [])


def _routing(call, dice):
    tickets, duplicates = _offered(call, "ticket"), _offered(call, "duplicate_of")
    is_check = task_of(call) == "stop_check"
    weights = {"ignore": 14, "stop": 2.5, "accept": 2, "attach": 1}
    if not is_check:
        weights = {"accept": 12, "attach": 10 if tickets else 1, "ignore": 2, "stop": 1, "decline": 1}
    action = dice.weighted(weights)
    fields = {"action": action, "reason": "So it seems.", "title": dice.pick(TITLES), "strength": "explicit"}
    if dice.chance(0.06):
        return tool("route", **fields, ticket=NO_SUCH_TICKET), {"means": None}
    if action == "accept" and dice.chance(0.25 if duplicates else 0.04):
        return tool("route", **fields, duplicate_of=dice.pick(duplicates or [NO_SUCH_TICKET])), {"means": None}
    names = action == "attach" or (action == "stop" and dice.chance(0.3))
    ticket = dice.pick(tickets) if names and tickets else ""
    is_valid = action in ({"stop"} if is_check else {"accept", "stop", "attach" if ticket else None})
    return tool("route", **fields, ticket=ticket), {"means": action if is_valid else None, "ticket": ticket}


def _assessment(call, team, dice):
    quotation = dice.pick(snapshot_in(call)["requests"])["text"]
    matched = (dice.pick(team.rules),)
    sound = {"rules": _judged(team.rules, matched), "intent_evidence": [quotation], "title": dice.pick(TITLES)}
    if dice.chance(0.7):
        return assessed(**sound), {"means": "accept", "rules": matched}
    flaws = (
        {"rules": _judged([*team.rules, "anything"], ["anything"])},
        {"rules": _judged([*team.rules, *matched], matched)},
        {"rules": _judged(team.rules[1:], team.rules)},
        {"rules": _judged(team.rules, ())},
        {"intent_evidence": ["Nobody ever wrote this."]},
        {"intent_evidence": [quotation, "Nobody ever wrote this."]},
        {"intent_evidence": []},
        {"intent_evidence": [" "]},
        {"about_this_project": False},
        {"implementation_requested": "yes"},
        {"open_design_decision": True},
        {"target": "undetermined"},
        {"duplicate_of": NO_SUCH_TICKET},
    )
    return (ACCEPT if dice.chance(0.1) else assessed(**sound | dice.pick(flaws))), {"means": None}


def _judged(rules, matched):
    return [{"id": name, "matched": name in matched} for name in rules]
