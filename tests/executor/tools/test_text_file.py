"""The way from a model's text back to a file's bytes, without a sandbox."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from executor.tools.text_file import CannotChange, TextFile

SECRET, OTHER_SECRET = "hunter2-correct-horse", "s3cret-deploy-token"
WORDS = [b"x", b"}", b"\t", b"[redacted]", SECRET.encode(), b"\x1b[1m", "é \ufffd \u2028 \x0c \x85".encode()]
STRAY = [b"caf\xe9", b"\xff", "中文 丂".encode("gbk"), "表示".encode("shift_jis")]
ENDS = st.sampled_from([[b"\n"], [b"\r\n"], [b"\r"], [b"\n", b"\r\n"], [b"\n", b"\r\n", b"\r"]])


@st.composite
def files(draw):
    """A file's bytes before a passage, the line ends inside the passage, and the bytes after it."""
    end = st.sampled_from(draw(ENDS))
    line = st.lists(st.sampled_from(WORDS + draw(st.sampled_from([[], STRAY]))), max_size=3).map(b" ".join)
    lines = st.lists(st.tuples(line, end).map(b"".join), max_size=4).map(b"".join)
    before = draw(st.sampled_from([b"", b"\xef\xbb\xbf"])) + draw(lines) + draw(line) + b" "
    return before, draw(st.lists(end, max_size=2)), b" " + draw(lines) + draw(line)


def opened(data):
    return TextFile(data.decode(errors="surrogateescape"), [SECRET, OTHER_SECRET])


def stored(text):
    return text.encode(errors="surrogateescape")


def passage(word, ends):
    return b"".join(word + end for end in ends) + word


@settings(max_examples=150)
@given(files(), st.booleans())
@example((b"a\r\r\n ", [b"\r\r\n"], b" \r\r\n"), True)
@example((b"a\0b and more ", [], b" \0\n"), True)
def test_edit_changes_only_the_named_passage(parts, has_final_newline):
    before, ends, after = parts
    data, expected = (before + passage(word, ends) + after for word in (b"old", b"new one"))
    old, new = (passage(word, [b"\n"] * len(ends)).decode() for word in (b"old", b"new one"))
    file = opened(data)
    assert SECRET not in file.shown
    assert stored(file.edited(old, new)[0]) == expected
    # Copying what was shown changes nothing, and writing the whole file back changes the same passage.
    assert stored(file.edited(file.shown, file.shown)[0]) == data
    listed = file.shown.removesuffix("\n")
    content = listed + "\n" * (has_final_newline or listed.endswith("\n"))
    assert stored(file.rewritten(content)) == data
    try:
        assert stored(file.rewritten(content.replace("old", "new one"))) == expected
    except CannotChange:
        assert SECRET.encode() in after.splitlines()[0]  # a mask is put back only after the same words


@given(files(), st.integers(0, 3))
def test_lines_that_are_added_or_removed_leave_the_others_alone(parts, count):
    before, ends, after = parts
    file = opened(before + passage(b"old", ends) + after)
    text = stored(file.edited("\n".join(["old"] * (len(ends) + 1)), "\n".join(["new"] * (count + 1)))[0])
    assert (text[: len(before)], text[-len(after) :]) == (before, after)
    assert text[len(before) : -len(after)].splitlines() == [b"new"] * (count + 1)


GBK = "# 甲乙\r\na = 1\r\n# 丙丁\r\nb = 2\r\n".encode("gbk")
KEYS = f"a:\n  key: {SECRET}\nb:\n  other: {OTHER_SECRET}\n".encode()


@pytest.mark.parametrize(
    ("before", "content", "after"),
    [
        (b"a\r\nb", "first\na\nb\nlast\n", b"first\r\na\r\nb\r\nlast"),
        (b"a\nb\r\nc\n", "a\nb\n", b"a\nb\r\n"),
        (b"a\nb\n", "a\r\nb\r\n", b"a\r\nb\r\n"),
        (b"", "a\r\nb", b"a\r\nb"),
        (b"\xef\xbb\xbfa\n", "\ufeffb\n", b"\xef\xbb\xbfb\n"),
        (b"\x1b[1mbold\x1b[0m\nx\n", "bold\ny\n", b"bold\ny\n"),
        (b"f(1, '\xe9t\xe9', 1)\n", "f(2, '\ufffdt\ufffd', 2)\n", b"f(2, '\xe9t\xe9', 2)\n"),
        (KEYS, "  other: [redacted]\nkey: [redacted]\n", f"  other: {OTHER_SECRET}\nkey: {SECRET}\n".encode()),
        (KEYS, "a:\n  key: $KEY\n", b"a:\n  key: $KEY\n"),
    ],
    ids=["added", "removed", "spelled out", "new", "mark", "colours", "either side", "moved secrets", "no secret"],
)
def test_whole_content_is_stored_in_the_files_own_form(before, content, after):
    assert stored(opened(before).rewritten(content)) == after


@pytest.mark.parametrize(
    ("before", "old", "new", "why"),
    [
        (GBK, "1", "'中'", "not UTF-8"),
        (GBK, "\ufffd\ufffd\na", "\na", "not UTF-8"),
        (GBK, opened(GBK).shown, opened(GBK).shown.split("\n", 2)[2], "differ only in"),
        ("# 表示\n".encode("shift_jis"), "\\", "/", "not UTF-8"),
        ("# 丂 x\n".encode("gbk"), "# \ufffd@ x", "# \ufffd x", "not UTF-8"),
        ("a = 1\n".encode("utf-16-le"), "1", "22", "not UTF-8"),
        (b"#!/bin/python\n# -*- coding: gbk -*-\nx = 7\n", "7", "'中'", "not UTF-8"),
        ("# coding=gbk\n# 一\nx = 7\n".encode("gbk"), "7", "'中'", "not UTF-8"),  # these bytes are valid UTF-8 too
        (b'<?xml version="1.0" encoding="GBK"?>\r\n<a>7</a>', "7", "中", "not UTF-8"),
        (b'<meta content="text/html; charset=gb2312">7', "7", "中", "not UTF-8"),
        (b'@charset "Shift_JIS";\n7', "7", "中", "not UTF-8"),
        (b"x = 7\n", "x = 7", "# coding: gbk\nx = '中'", "not UTF-8"),
        (b"a\n", "a", "token=[redacted]", "stands for a secret"),
        (KEYS, "key: [redacted]", "print: [redacted]", "stands for a secret"),
        (KEYS, "key: [red", "key: [", "stands for a secret"),
        (KEYS, "b:", "c: [redacted]\nb:", "stands for a secret"),
        (b"a\n", "a", "a\n[… 1,234 bytes left out …]", "left out"),
        (b"aaa", "aa", "b", "2 places"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_edit_that_would_damage_the_file_is_refused(before, old, new, why):
    with pytest.raises(CannotChange, match=why):
        opened(before).edited(old, new)


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "测试"), ("shift_jis", "表"), ("latin-1", "é, ")])
def test_ascii_right_after_a_whole_character_is_edited(encoding, word):
    assert stored(opened(f"{word}abc\n".encode(encoding)).edited("abc", "x")[0]) == f"{word}x\n".encode(encoding)


@pytest.mark.parametrize(
    "start",
    ["# coding: utf8", "# coding: us-ascii", "charset=utf8mb4", "open(f, encoding='gbk')", "\n\n# coding: gbk"],
)
def test_file_that_declares_no_other_encoding_takes_any_text(start):
    assert opened(f"{start}\nold".encode()).edited("old", "中")[0] == f"{start}\n中"
