"""Keeping the log short when the same thing goes wrong for every request or every piece of work."""

import logging
import time

from superagent.database_errors import first_line, is_outage

PERIOD_SECONDS = 60
MOST_BAD_REQUESTS = 20
LONGEST_BAD_REQUEST = 300


class _Allowance:
    """So many lines in each period."""

    def __init__(self, lines: int) -> None:
        self._lines, self._left, self._renewed_at = lines, lines, time.monotonic()

    def take(self) -> bool:
        if (now := time.monotonic()) - self._renewed_at > PERIOD_SECONDS:
            self._left, self._renewed_at = self._lines, now
        self._left -= 1
        return self._left >= 0


class Brief(logging.Filter):
    """A database's outage gets one line a minute, and strangers' bad requests a few. Neither gets a traceback."""

    def __init__(self) -> None:
        super().__init__()
        self._outages, self._bad_requests = _Allowance(1), _Allowance(MOST_BAD_REQUESTS)

    def filter(self, record: logging.LogRecord) -> bool:
        status = getattr(record, "status_code", 0)
        mentioned = [record.exc_info[1] if record.exc_info else None, *(record.args or ())]
        if error := next(filter(is_outage, mentioned), None):
            assert isinstance(error, Exception)
            _reword(
                record, f"The database cannot be used: {first_line(error)}. Stored work waits, and goes on by itself."
            )
            return self._outages.take()
        if 400 <= status < 500 or record.name.startswith(("django.security.", "axes.")):
            _reword(record, record.getMessage()[:LONGEST_BAD_REQUEST])
            return self._bad_requests.take()
        # The cause of a 503 is logged where it is known, and a monitor may ask /readyz every second.
        return status != 503 or bool(record.exc_info)


def _reword(record: logging.LogRecord, message: str) -> None:
    record.msg, record.args, record.exc_info = message, (), None
