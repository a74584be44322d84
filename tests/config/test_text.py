from hypothesis import given
from hypothesis import strategies as st

from superagent.config.text import head_and_tail, shorten, storable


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
