"""This waits for a condition, with a deadline."""

import time


def until(look, seconds=60):
    """What `look` returns, once that is something."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.025)
    return found
