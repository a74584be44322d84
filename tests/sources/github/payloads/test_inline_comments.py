"""Where an inline comment is attached, in the words that a model is shown."""

import pytest

from sources.github.payloads.reviews import InlineComment

HUNK = "@@ -1,60 +1,60 @@\n" + "\n".join(f"-old {number}\n+new {number}" for number in range(1, 45))


def about(**fields):
    post = {"id": 1, "html_url": "https://example.com", "created_at": "2025-01-01T00:00:00Z", "path": "a.py"}
    return InlineComment.model_validate(post | {"diff_hunk": HUNK} | fields).about


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"line": 44, "start_line": None, "side": None, "start_side": None}, "a.py, line 44"),
        ({"line": 44, "start_line": 40, "side": "RIGHT", "start_side": "RIGHT"}, "a.py, lines 40 to 44"),
        ({"line": 54, "start_line": 50, "original_line": 44, "original_start_line": 40}, "a.py, lines 50 to 54"),
        ({"line": 44, "start_line": 40, "side": "LEFT"}, "a.py, lines 40 to 44 of the old version (LEFT)"),
        (
            {"line": 44, "start_line": 40, "side": "RIGHT", "start_side": "LEFT"},
            "a.py, line 40 of the old version (LEFT) to line 44 of the new version",
        ),
        (
            {"line": None, "start_line": 7, "original_line": 44, "original_start_line": 40, "original_commit_id": "c0"},
            "a.py, lines 40 to 44 as of commit c0 (outdated: the code has changed since)",
        ),
        ({"line": 1, "subject_type": "file", "diff_hunk": ""}, "a.py, the file as a whole"),
    ],
)
def test_comment_names_its_whole_range(fields, place):
    assert about(**fields).splitlines()[0].rstrip(":") == f"An inline comment on {place}"


def test_hunk_shows_every_line_of_the_range_or_says_that_it_does_not():
    lines = about(line=44, start_line=10).splitlines()
    assert ("+new 10" in lines, "+new 44" in lines, "+new 2" in lines) == (True, True, False)
    assert "left out" in about(line=44, start_line=10, diff_hunk=HUNK.replace("new", "x" * 2_000))
