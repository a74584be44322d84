"""A chat message has at most 100 words."""

import pytest

from superagent.core.tickets.speech.chat_length import joined

LINK = "Ready for review: https://example.test/pull/1"


def test_brief_message_loses_the_end_of_its_summary_and_keeps_its_link():
    text = joined(["word " * 300, "", LINK], brief=True)
    assert (len(text.split()), text.endswith(f"word…\n\n{LINK}")) == (100, True)


def test_chinese_counts_two_characters_as_a_word():
    assert joined(["修正" * 300], brief=True) == "修正" * 100 + "…"


@pytest.mark.parametrize(("text", "brief"), [("word " * 99 + "end", True), ("word " * 300, False)])
def test_short_message_and_any_answer_stay_whole(text, brief):
    assert joined([text], brief=brief) == text
