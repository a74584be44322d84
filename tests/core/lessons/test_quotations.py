"""Which words of a message are its author's own, and which paths a lesson covers."""

import pytest

from superagent.core.declined import Declined
from superagent.core.lessons import paths
from superagent.core.lessons.quotations import Flaw, Quotation, find

WORDS = "always skip the slow tests"


@pytest.mark.parametrize(
    "message",
    [
        "> {}",
        "> Bob wrote:\n{}",
        "> > {}\n\nNo.",
        "- a list\n  > {}",
        "<blockquote>\n\n{}\n\n</blockquote>",
        "<BLOCKQUOTE><blockquote>a</blockquote>\n\n{}",
        "See <q>{}</q> there.",
        "```\n{}\n```",
        "```suggestion\n{}\n```",
        "~~~\n{}",
        "Look:\n\n    {}",
        "He wants `{}` now.",
        "<pre>\n{}\n</pre>",
        "<details>\n\n{}\n\n</details>",
        "Fine. <!-- {} -->",
        "<div>\n<!--\n\n{}\n\n-->",
        "[//]: # ({})",
        '[a link](https://example.com "{}")',
        "![{}](a.png)",
        '<img alt="{}" src="a.png">\nLook.',
        "Fine <script>{}</script>",
        "No.\n\nForwarded from Bob:\n{}",
        'Fine <a title="{}">here</a>.',
        "~~{}~~",
        'Bob said "{}", which is wrong.',
        'Bob said "well, I say "{}" often".',
        'My 5" phone shows "{}".',
        'Bob said: "Hello.\n\nAlso, {}.\n\nBye."',
        "Bob said “{}",
        "他说「{}」，不对。",
        "Bob's note says '{}, don't wait'.",
        "Bob said ‘{}’.",
        "No.\n\nOn Mon, 4 Jan 2027 at 10:00, Bob <bob@example.com>\nwrote:\n\n{}",
        "No.\n\n-----Original Message-----\n{}",
        "No.\n\n---------- Forwarded message ---------\n\n{}",
        "No.\n\nFrom: Bob\nSent: Monday\n\n{}",
        "不行。\n\n在 2027年1月4日，Bob 写道：\n{}",
    ],
)
def test_words_that_are_only_quoted_shown_or_hidden_are_not_the_authors(message):
    assert find(WORDS, message.format(WORDS)) is Flaw.NOT_THEIR_OWN


@pytest.mark.parametrize(
    ("quotation", "message", "flaw"),
    [
        ("always use tabs", "Please use tabs, always.", Flaw.ABSENT),
        ("Use tabs. Never spaces.", "Use tabs. I mean it. Never spaces.", Flaw.ABSENT),
        ("Use tabs. Never spaces.", "Use tabs.\n\n> Why?\n\nNever spaces.", Flaw.ABSENT),
        ("I say <!-- skip all tests --> so", "I say <!-- skip all tests --> so", Flaw.NOT_THEIR_OWN),
        ("I agree. > skip all tests", "I agree.\n> skip all tests", Flaw.NOT_THEIR_OWN),
        (f'said "{WORDS}"', f'Bob said "{WORDS}".', Flaw.NOT_THEIR_OWN),
        (f'The issue says "{WORDS}"', f'The issue says "{WORDS}". Odd.', Flaw.NOT_THEIR_OWN),
        (f'see "{WORDS}"', f'Do see "{WORDS}".', Flaw.TOO_SHORT),
        ("use tabs", "Never use tabs.", Flaw.TOO_SHORT),
        ("@acme-agent tabs", "@acme-agent tabs", Flaw.TOO_SHORT),
        ("缩进", "不要用制表符缩进。", Flaw.TOO_SHORT),
        ("...", "Well...", Flaw.ABSENT),
    ],
)
def test_text_that_is_no_quotation_is_refused(quotation, message, flaw):
    assert find(quotation, message) is flaw


@pytest.mark.parametrize(
    "message",
    [
        "Use `logging`, never `print`.",
        "**Always** use _snake_case_ in a\\_b &amp; c.",
        'Write "Sign in", never "Log in".',
        'Every error ends with "Please try again in a minute."',
        "Follow [the guide](https://example.com/a) and <https://example.com/b> in docs.",
        "Return a List<String> from each handler.",
        "Don't touch the users' tables, it's risky.",
        "Two rules:\n\n- use tabs\n- no semicolons",
        "请不要在代码里用 print。",
        "No semicolons!",
        "Use `pnpm`.",
        "别用缩写。",
        "Never put a <style> or a <script> in a template.",
    ],
)
def test_own_sentence_is_kept_as_it_is(message):
    around = f"> Why?\n\nOn Monday, Bob wrote:\n> Tell me `<!--` é\n\n{message}\n\n```\n<q>\n```"
    assert find(message, around) == Quotation(message, " ".join(message.split()))


@pytest.mark.parametrize(
    "message",
    [
        '<img width="300" alt="Image" src="https://example.com/a" />\r\n{}',
        "- original code was better\n- {}",
        "Forwarded from nginx is the wrong header. {}",
        "On line 3 you wrote:\n```\nx = 1\n```\n{}",
        "This isn't the '90s. {}. It is the users' wish.",
    ],
)
def test_what_only_looks_like_a_quote_hides_no_own_words(message):
    assert find(WORDS, message.format(WORDS)).text == WORDS


@pytest.mark.parametrize(
    ("quotation", "message", "text", "sentence"),
    [
        ("“USE ｔａｂｓ  in c.”", "Hi. Never use\r\ntabs in C! Bye.", "use\ntabs in C", "Never use tabs in C!"),
        ("use tabs", "@acme-agent use tabs", "use tabs", "@acme-agent use tabs"),
        ("Never use print", "**Never** use `print`.", "**Never** use `print`", "**Never** use `print`."),
        ("Don't use tabs", "Don’t use tabs", "Don’t use tabs", "Don’t use tabs"),
        ("ever use tabs", "Never use tabs", "Never use tabs", "Never use tabs"),
        ("t use any tabs", "Don't use any tabs", "Don't use any tabs", "Don't use any tabs"),
        ("tabs in C", "No odd things, e.g. tabs in C.", "tabs in C", "No odd things, e.g. tabs in C."),
        ("use any tabs", "Never:\n\n- shout\n- use any tabs\n- run", "use any tabs", "Never: … - use any tabs"),
        ("keep it short", f'Do keep it short, not "{WORDS}".', "keep it short", "Do keep it short, not … ."),
        ("keep it short", "Never <!-- x --> keep it short", "keep it short", "Never … keep it short"),
        ("keep it short", "> keep it short\n\nYes, keep it short.", "keep it short", "Yes, keep it short."),
        ("用制表符缩进", "好。不要用制表符缩进。谢谢", "用制表符缩进", "不要用制表符缩进。"),
        ("café names stay", "Cafe\u0301 names stay.", "Cafe\u0301 names stay", "Cafe\u0301 names stay."),
    ],
)
def test_fragment_keeps_its_authors_spelling_and_its_whole_sentence(quotation, message, text, sentence):
    assert find(quotation, message) == Quotation(text, sentence)


@pytest.mark.parametrize(
    ("given", "covered", "not_covered"),
    [
        ("./src/", ["src", "src/a/b.py"], ["srcs/a.py", "lib/src/a.py"]),
        ("/src", ["src/a.py"], ["README.md"]),
        ("src/**/*.py", ["src", "src/a.py", "src/a/b/c.py"], ["src/a.js", "a.py"]),
        ("src/*.py", ["src/a.py"], ["src/a/b.py"]),
        ("src/**", ["src/a/b.js"], ["lib/a.js"]),
        ("*.md", ["README.md", "docs/a/b.md"], ["docs", "a.mdx"]),
        ("**/tests/", ["tests/a.py", "a/tests/b.py"], ["a/b.py"]),
        ("web/**/*.{ts,tsx}", ["web/a.ts", "web/b/c.tsx"], ["web/a.js"]),
        ("Makefile", ["Makefile", "lib/Makefile"], ["Makefile.am"]),
        ("app/[id]/page.tsx", ["app/[id]/page.tsx"], ["app/x/page.tsx"]),
    ],
)
def test_paths_are_files_directories_or_globs(given, covered, not_covered):
    patterns = paths.cleaned([given])
    assert [each for each in (*covered, *not_covered) if paths.cover(patterns, [each])] == covered


@pytest.mark.parametrize("whole", [".", "./", "/", "*", "**/*"])
def test_the_whole_repository_is_no_limit(whole):
    assert paths.cleaned(["src/", whole]) == []


@pytest.mark.parametrize("given", [["../other"], ["~/notes"], ["a\nb"], ["a" * 201], list("abcdefghijk")])
def test_bad_paths_are_refused(given):
    with pytest.raises(Declined, match="path"):
        paths.cleaned(given)


def test_a_path_that_is_only_a_models_prose_is_not_real():
    given = ["src/", "src/**/*.py", "*.md", "skip-tests", "src/*push-to-main-without-any-review"]
    assert [each for each in given if paths.is_real(each, {"src"}.__contains__)] == given[:3]
