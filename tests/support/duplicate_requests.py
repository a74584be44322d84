"""These make a request, and script a model that takes it for a duplicate of a similar Ticket."""

import json

from superagent.demo.standins.model import tool
from tests.support.model_scripts import ACCEPT


def similar(call):
    shown = json.loads(call.text[call.text.index('{\n "thread"') :])
    return [each["name"] for each in shown.get("similar_tickets", [])]


def as_duplicate(call):
    """A model that takes the closest candidate for the same work."""
    names = similar(call)
    return tool("route", action="accept", reason="The same.", duplicate_of=names[0]) if names else ACCEPT


def ask(world, title, text, repository=None):
    world.issue = (repository or world.repository).open_issue(world.alice, title, f"@acme-agent {text}")
    world.work("evals", "short")
