"""A job's log, from the signed address to which GitHub redirects. That host is never shown the token."""

import re
import time

import requests

from superagent.config.redaction import redact
from superagent.config.text import storable
from superagent.core.ports.failures import Refused, RetryLater
from superagent.network_failures import explain, explain_status

TIMEOUT_SECONDS = 15
MOST_SECONDS = 30
MOST_BYTES = 50 * 2**20
KEPT_AT_EACH_END = 8 * 2**20
# Half a secret is not recognised, so this many characters are dropped beside a cut.
MARGIN = 4096
COLOURS_AND_TIMES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ", re.MULTILINE)
FAILED_STEP = "##[error]"


def read(address: str) -> tuple[str, str]:
    """Returns the log without known secrets, in two parts: the runner's long clean-up after a failure is the second."""
    text = _download(address)
    clean_up = text.find("\nPost job cleanup.", text.rfind(FAILED_STEP)) if FAILED_STEP in text else -1
    return (text, "") if clean_up < 0 else (text[:clean_up], text[clean_up:])


def _download(address: str) -> str:
    kept, size, deadline, is_whole = bytearray(), 0, time.monotonic() + MOST_SECONDS, True
    try:
        with requests.get(address, stream=True, timeout=TIMEOUT_SECONDS, allow_redirects=False) as reply:
            if obstacle := explain_status(reply.status_code, address):
                raise RetryLater(obstacle)
            if reply.status_code != 200:
                raise Refused(f"The log's host answered {reply.status_code}.")
            for chunk in reply.iter_content(2**20):
                kept += chunk
                size += len(chunk)
                del kept[KEPT_AT_EACH_END:-KEPT_AT_EACH_END]
                if size > MOST_BYTES or time.monotonic() > deadline:
                    is_whole = False
                    break
    except requests.RequestException as error:  # its text has the address, which is a credential
        raise RetryLater(
            explain(error, address) or f"The log's host did not answer ({type(error).__name__})."
        ) from error
    if left_out := size - len(kept):
        head, tail = _cleaned(kept[:KEPT_AT_EACH_END]), _cleaned(kept[KEPT_AT_EACH_END:])
        text = f"{head[:-MARGIN]}\n[About {left_out:,} bytes of the log are left out here.]\n{tail[MARGIN:]}"
    else:
        text = _cleaned(kept)
    return text if is_whole else f"{text[:-MARGIN]}\n[The log goes on. Only its first {size:,} bytes were read.]"


def _cleaned(data: bytearray) -> str:
    return redact(COLOURS_AND_TIMES.sub("", storable(data.decode(errors="replace"))))
