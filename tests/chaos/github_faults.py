"""GitHub's troubles, dealt from a shuffled deck so that each kind of call meets each kind of trouble."""

import random
from itertools import cycle, product

COMMENT = ("POST", r"/issues/\d+/comments$")
CALLS = [
    COMMENT,
    ("POST", "/pulls$"),
    ("POST", "/reactions$"),
    ("POST", "/requested_reviewers$"),
    ("POST", "/git-receive-pack$"),
    ("POST", "/git-upload-pack$"),
    ("GET", "/comments$"),
    ("GET", "/pulls"),
    ("GET", "/issues"),
]
TROUBLES = {
    "lose the reply": lambda github, call: github.drop(*call, after=True),
    "lose the request": lambda github, call: github.drop(*call),
    "fail": lambda github, call: github.fail(*call, 503),
    "fail after doing it": lambda github, call: github.fail(*call, 502, after=True),
    # GitHub gives a request up after 10 s. A reply can be held up for longer than the client's 15 s.
    "stall": lambda github, call: github.stall(*call, 8),
    "stall after doing it": lambda github, call: github.stall(*call, 17, after=True),
}


def deck(seed, github):
    """Each step sets one trouble for the next matching call. The trouble that could repeat a comment comes first."""
    cards = list(product(CALLS, TROUBLES))
    random.Random(f"{seed} github").shuffle(cards)
    for call, trouble in cycle([(COMMENT, "lose the reply")] * 2 + cards):
        TROUBLES[trouble](github, call)
        yield
