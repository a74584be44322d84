"""Numbers and texts of several lines as people type them, and the words of a refusal."""

import html
import re

import pytest
from django import forms

from panel.typed_numbers import NumberField, Unreadable, read_number
from superagent.config import store
from superagent.config.secrets import unseal
from tests.support.panel.forms import Form, save

PARSERS_WORDS = re.compile(r"pars|pattern|[Ss]hould|cast|IPv6 URL|valid|\w_\w|\w\.\w+\[| = |hex|colon|'::'")


def test_numbers_are_understood():
    whole = ["128,000", "128 000", "128\u202f000", "128_000", "１２８，０００", " 128000 ", "128k", "128'000", "1.28e5"]
    assert {read_number(text, whole=True) for text in whole} == {128_000}
    decimals = {"$5": 5, "＄５": 5, "5 USD": 5, ".5": 0.5, "0。25": 0.25, "1.500": 1.5, "1,000": 1000, "$1,500": 1500}
    assert {text: read_number(text, whole=False) for text in decimals} == decimals


@pytest.mark.parametrize(
    ("text", "whole", "cause"),
    [
        ("1,5", False, "Write decimals with a point"),
        ("0,150", False, "Write decimals with a point"),
        ("1,500", False, "Write 1.5 or 1500"),
        ("128.000", True, "The point could mean"),
        ("2.5", True, "without decimals"),
        *((text, False, "Write a number") for text in ["nan", ".", "1 2", "¥5", "2²", "1e999", "9" * 5000, "1.2.3"]),
    ],
    ids=lambda value: str(value)[:10],
)
def test_number_is_not_guessed(text, whole, cause):
    with pytest.raises(Unreadable, match=cause):
        read_number(text, whole=whole)


def test_number_field_reads_and_bounds():
    field = NumberField(min_value=0, max_value=100)
    assert (field.clean("$2.50"), field.clean("0")) == (2.5, 0)
    for text in ("", "101", "1,5"):
        with pytest.raises(forms.ValidationError):
            field.clean(text)


def test_variables_keep_their_lines(admin, installed):
    page, lines = admin.get("/admin/sources/widgets/"), "one\n  two\n\nfour"
    rows = [f"sources.widgets.{table}[0]" for table in ("env", "prepare_env")]
    assert all(f'<textarea id="in:{row}"' in page.text for row in rows)
    Form(page).send(dict.fromkeys(rows, lines) | {f"{row}:name": "KEY" for row in rows})
    stored = store.current().document["sources"]["widgets"]
    assert (stored["env"]["KEY"], unseal(stored["prepare_env"]["KEY"]["sealed"])) == (lines, lines)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("page", "typed"),
    [
        ("models", {"default.context_tokens": "lots", "default.region": "US East", "default.base_url": "http://a:b"}),
        ("sources/widgets", {"allowed_hosts": "[1:::2]", "verify": "true\n" * 21, "env[0]:name": "PATH"}),
        ("sources/accounts/github/main", {"private_key": "a key", "api_url": "http://[", "opening_line": "a\nb"}),
    ],
)
def test_refusal_names_each_field_in_a_sentence(admin, installed, language, page, typed):
    table = {"models": "models", "sources/widgets": "sources.widgets"}.get(page, "github.main")
    typed = {f"{table}.{name}": value for name, value in typed.items()}
    refused = save(admin, f"/admin/{page}/", typed, headers={"Accept-Language": language})
    listed = re.search(r'role="alert">.*?<ul>(.*?)</ul>', refused.text, re.DOTALL)[1]
    shown = [html.unescape(re.sub("<.*?>", "", item)) for item in re.findall("<li>(.*?)</li>", listed)]
    assert len(shown) == len(typed)
    assert not [each for each in shown if PARSERS_WORDS.search(each) or (language == "zh" and " must " in each)]
