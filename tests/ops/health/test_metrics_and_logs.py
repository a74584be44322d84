"""Metrics and logs."""

import json
import logging

from prometheus_client.parser import text_string_to_metric_families

from panel.accounts import create_token
from superagent.config import logs, store
from tests.support.model_scripts import ASK
from tests.support.panel.factories import TicketFactory, install


def test_metrics_need_a_token_and_show_what_waits(db, redis_server, client):
    install()
    TicketFactory(stage="person/answer")
    assert client.get("/metrics").status_code == 401
    reply = client.get("/metrics", headers={"Authorization": f"Bearer {create_token('ci')}", "Accept": "text/plain"})
    samples = [each for family in text_string_to_metric_families(reply.text) for each in family.samples]
    values = {(each.name.removeprefix("superagent_"), *each.labels.values()): each.value for each in samples}
    shown = [("needs_a_person",), ("open_tickets", "person/answer"), ("open_tickets", "idle"), ("queue_up", "turns")]
    assert [values[key] for key in shown] == [1, 1, 0, 0]


def test_log_lines_name_their_ticket(world, caplog):
    caplog.handler.setFormatter(logs.Formatter())
    ticket = world.run(ASK)
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    (asking,) = [line for line in lines if line["message"].endswith("is person/answer")]
    assert (asking["ticket"], asking["work"], asking["level"]) == (ticket.id, f"turn {ticket.id}", "INFO")
    assert [line["ticket"] for line in lines if line["message"].startswith("Sent: question")] == [ticket.id]


def test_log_line_holds_no_secret_and_stays_one_line(db, caplog, monkeypatch):
    install()
    assert "a-test-token" in store.current().secrets
    monkeypatch.setenv("SOME_API_KEY", "from-the-environment")
    caplog.handler.setFormatter(logs.Formatter())
    error = ValueError("a-test-token")
    logging.getLogger("superagent").error("%s\nforged", "from-the-environment", exc_info=error)
    line = json.loads(caplog.text)
    assert (line["message"], line["traceback"]) == ("[redacted]\nforged", "ValueError: [redacted]")
