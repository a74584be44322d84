"""What a stranger or an outage can write to the log is short."""

import io
import logging

import pytest

from superagent import log_filter


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.addFilter(log_filter.Brief())
    logging.root.addHandler(handler)
    yield handler.stream
    logging.root.removeHandler(handler)


@pytest.mark.django_db
def test_bad_requests_give_a_few_short_lines_and_no_traceback(client, log, monkeypatch):
    for _ in range(15):
        assert client.get("/", headers={"Host": "not a host"}).status_code == 400
        assert client.get("/" + "a" * 5000).status_code == 404
    lines = log.getvalue().splitlines()
    assert (len(lines), max(map(len, lines))) == (log_filter.MOST_BAD_REQUESTS, log_filter.LONGEST_BAD_REQUEST)

    monkeypatch.setattr(log_filter, "PERIOD_SECONDS", 0)
    client.get("/later")
    assert "/later" in log.getvalue()


def test_other_errors_keep_their_traceback(log):
    try:
        int("no number")
    except ValueError:
        logging.getLogger("superagent").exception("It failed for %(name)s", {"name": "alice"})
    assert "Traceback" in log.getvalue()
