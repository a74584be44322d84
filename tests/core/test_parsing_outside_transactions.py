"""On SQLite a transaction holds up every other writer, so no outside text is parsed while one is open."""

import traceback
import unicodedata

import pyromark
import pytest
from django.db import connection

from superagent.config import secret_patterns
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.model_scripts import COMMIT, PUBLISH

PARSERS = [(pyromark, "html"), (pyromark, "events_with_range"), (unicodedata, "normalize"), (secret_patterns, "find")]
# Only what a person or a model wrote has this word.
WORD = "wombat"
REQUEST = f"So, @acme-agent please fix this {WORD} as in #1. cc @carol\n\n```suggestion\n[redacted]\n```"


@pytest.fixture
def parsed(monkeypatch):
    """For each call of a parser on outside text, the functions that made it if a transaction was open, or else ""."""
    calls = []

    def watch(parser):
        def watched(*arguments, **options):
            if WORD in str(arguments):
                callers = [frame.name for frame in traceback.extract_stack()[-8:-1]]
                calls.append(" > ".join(callers) if connection.in_atomic_block else "")
            return parser(*arguments, **options)

        return watched

    for module, name in PARSERS:
        monkeypatch.setattr(module, name, watch(getattr(module, name)))
    return calls


def test_request_and_its_follow_ups_are_parsed_outside_transactions(world, parsed):
    world.play(COMMIT, PUBLISH, tool("report", status="ready", summary=REQUEST))
    world.request(REQUEST)
    world.work()
    pull = world.repository.pulls[0]
    pull.review(world.alice, "COMMENTED", REQUEST)
    world.issue.comment(world.alice, f"Thanks for the {WORD}")
    world.issue.comment(world.alice, f"@acme-agent {WORD}")
    world.github.flush()
    world.later("short", "evals")
    assert set(parsed) == {""}


def test_unasked_report_is_parsed_outside_transactions(world, parsed, monkeypatch):
    monkeypatch.setattr(typo_repository, "REPORT", f"{typo_repository.REPORT} {WORD} #1")
    world.report_unasked("evals")
    assert world.ticket
    assert set(parsed) == {""}
