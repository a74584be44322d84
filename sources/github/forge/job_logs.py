"""A job's log, from the signed address to which GitHub redirects. That host is never shown the token."""

import re
import time

import requests

from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.core.ports.failures import Refused, RetryLater

TIMEOUT_SECONDS = 15
MOST_SECONDS = 30
MOST_BYTES = 50 * 2**20
KEPT_BYTES = 2**18
COLOURS_AND_TIMES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", re.MULTILINE)
FAILED_STEP = "##[error]"


def tail_of(address: str, longest: int) -> str:
    kept, size, deadline, cut = b"", 0, time.monotonic() + MOST_SECONDS, ""
    try:
        with requests.get(address, stream=True, timeout=TIMEOUT_SECONDS, allow_redirects=False) as reply:
            if reply.status_code != 200:
                raise Refused(f"The log's host answered {reply.status_code}.")
            for chunk in reply.iter_content(2**16):
                kept, size = (kept + chunk)[-KEPT_BYTES:], size + len(chunk)
                if size > MOST_BYTES or time.monotonic() > deadline:
                    cut = f"\n[The log goes on. Only its first {size:,} bytes were read.]"
                    break
    except requests.RequestException as error:  # its text has the address, which is a credential
        raise RetryLater(f"The log's host did not answer ({type(error).__name__}).") from error
    # Redacted before it is cut, or half a secret might remain.
    text = redact(COLOURS_AND_TIMES.sub("", storable(kept.decode(errors="replace"))))
    return _without_cleanup(text)[-longest:] + cut


def _without_cleanup(text: str) -> str:
    """Cuts off the runner's long clean-up that follows the last failed step."""
    cleanup = text.find("\nPost job cleanup.", text.rfind(FAILED_STEP)) if FAILED_STEP in text else -1
    return text if cleanup < 0 else text[:cleanup]
