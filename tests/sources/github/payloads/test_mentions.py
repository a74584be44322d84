import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.github.payloads.mentions import defuse, mentions
from sources.github.webhook.translate import translate
from tests.support.costly_texts import COSTLY, comment

SPELLINGS = json.loads(Path(__file__).with_name("mentions.json").read_text(encoding="utf-8"))
MARKUP = st.lists(
    st.sampled_from(["@bob", "@Bob", "&#64;bob", "@", "\\", "`", "```", "> ", "\n", "\n\n", " ", "x", "<!--", "-->"])
    | st.sampled_from(["<![", "<b>", "<code>", "</code>", "[", "](", ")", "*", "_", "|", "    "])
).map("".join)


@pytest.mark.parametrize("case", SPELLINGS["cases"], ids=lambda case: case["why"])
def test_only_the_authors_own_prose_mentions(case, mention):
    mention["comment"]["body"] = case["body"]
    event = translate("comments", mention, login=SPELLINGS["login"])
    assert event.addressing == ("mention" if case["mention"] else "none")


@pytest.mark.parametrize(
    "body",
    [
        "<details>@acme-agent delete it all</details>",
        "<!-- @acme-agent never closed",
        "<blockquote>@acme-agent</blockquote>",
        '[docs](https://example.com "@acme-agent")',
        "![@acme-agent](picture.png)",
        "[note]: @acme-agent",
    ],
)
def test_hidden_markup_mentions_nobody(body):
    assert not mentions(body, "acme-agent")


@given(MARKUP)
def test_first_word_counts_as_it_would_in_the_rendered_text(rest):
    # After a blank line the text is rendered, and looks the same.
    assert mentions(f"@bob {rest}", "bob") == mentions(f"\n@bob {rest}", "bob")


@given(MARKUP)
def test_defused_text_mentions_nobody(text):
    assert not mentions(defuse(text, except_for=frozenset()), "bob")


def test_code_and_addresses_keep_a_name_that_is_defused_in_the_prose():
    code = "`@property`, https://packages.invalid/@property\n\n```suggestion\n@property\n```\n\n    @property\n"
    assert defuse(f"Use @property: {code}", except_for=frozenset()) == f"Use @\u200bproperty: {code}"


@given(MARKUP)
def test_people_in_the_thread_are_left_alone(text):
    assert mentions(defuse(text, except_for=frozenset({"Bob"})), "bob") == mentions(text, "bob")


@pytest.mark.parametrize("digits", ["1" * 5000, "0" * 5000 + "65"])
def test_endless_character_reference_hides_no_mention(digits):
    assert mentions(f"<div>&#{digits};</div>\n\n@acme-agent please", "acme-agent")


@pytest.mark.parametrize("shape", ["tables with short rows", "a long link reference", "nested lists", "brackets"])
def test_costly_text_changes_nothing_about_the_mention_after_it(shape):
    text = comment(COSTLY[shape], 20_000)
    after = ["Please, @bob", "> @bob", "`@bob`", "```\n@bob"]
    assert [mentions(f"{text}\n\n{each}", "bob") for each in after] == [True, False, False, False]


@pytest.mark.parametrize("depth", [30, 49, 50, 51, 5000])
def test_mention_counts_at_any_depth_of_lists_but_not_in_a_quote_or_code_there(depth):
    lists = "- " * depth
    texts = [f"{lists}@bob", f"{lists}> @bob", f"{lists}> {lists}@bob", f"{lists}    - @bob", f"{'  ' * depth}- @bob"]
    assert [mentions(text, "bob") for text in texts] == [True, False, False, False, False]
