import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from superagent.config.logs import conceal
from superagent.config.text import first, head_and_tail, last, one_line, shorten, storable, without


@given(st.text(st.characters(exclude_categories=[])))
def test_any_text_becomes_storable(text):
    assert b"\0" not in storable(text).encode()
    assert len(storable(text)) == len(text)


@given(st.text(), st.integers(1, 50))
def test_shortened_text_fits(text, limit):
    assert len(shorten(text, limit)) <= limit


@given(st.text(min_size=1), st.integers(1, 500))
def test_cut_text_fits_and_keeps_both_ends(middle, times):
    cut = head_and_tail(f"first{middle * times}last", 200)
    assert len(cut.encode()) <= 200
    assert cut.startswith("first")
    assert cut.endswith("last")


SECRET = "Zq8-rT2k Lm9xW4vB7nC"
CUTS = {
    "shorten": lambda text: shorten(text, 100),
    "one_line": lambda text: one_line(text, 100),
    "first": lambda text: first(text, 100),
    "last": lambda text: last(text, 100),
    "head_and_tail": lambda text: head_and_tail(text, 160),
}


@pytest.mark.parametrize("cut", CUTS)
def test_no_cut_leaves_a_part_of_a_secret_that_this_process_has_read(cut):
    conceal(SECRET)
    for place in range(200):
        text = "." * place + SECRET * 2 + "." * (200 - place)
        assert not re.search("[A-Z]", CUTS[cut](text).replace(SECRET, ""))


def test_halves_of_a_secret_beside_a_sandboxs_gap_are_masked():
    gap = "\n[… 1,000 bytes left out …]\n"
    assert without([SECRET], f"a {SECRET[:9]}{gap}{SECRET[9:]} b") == f"a [redacted]{gap}[redacted] b"
