"""Turning a worker's commits into suggestions, for a fork to which they may not be pushed."""

from collections.abc import Iterator
from pathlib import Path

from executor.git import hunks
from executor.git.command import git, git_bytes, rev_list
from executor.git.hunks import Hunk
from superagent.config.text import backticks_around
from superagent.core.ports.forge import KeptBack
from superagent.core.ports.review import ReviewComment
from superagent.core.tickets.speech import wording

TEXT_FILE_MODES = ("100644", "100755")
WITHOUT_IT = "Publish commits without that, and say in `body` what the author has to do; or report `blocked`."


def of_change(kept: Path, *, head: str, sha: str) -> tuple[list[ReviewComment], str]:
    """Returns a suggestion for each passage that differs from `head`, and words with a patch for all other changes."""
    if rev_list(kept, [sha], "--merges", without=[head]):
        raise KeptBack(wording.WhyUnpublished.NOT_SUGGESTIBLE(what="a merge"), WITHOUT_IT)
    fields = git(kept, "diff", "--raw", "--no-abbrev", "--no-renames", "-z", head, sha).split("\0")
    comments, others = [], []
    for facts, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old, new, _ = facts.removeprefix(":").split()
        is_edit = old_mode == new_mode and new_mode in TEXT_FILE_MODES
        if found := is_edit and list(_suggestions(kept, path, old, new)):
            comments += found
        else:
            others.append(path)
    return comments, _patch(kept, head, sha, others) if others else ""


def _suggestions(kept: Path, path: str, old_blob: str, new_blob: str) -> Iterator[ReviewComment]:
    """Yields nothing for a change that replacing whole lines of UTF-8 cannot make."""
    try:
        old, new = (git_bytes(kept, "cat-file", "blob", blob).decode() for blob in (old_blob, new_blob))
    except UnicodeDecodeError:
        return
    if not (old and new) or old.endswith("\n") != new.endswith("\n") or ("\r" in old) != ("\r" in new):
        return
    lines = new.replace("\r\n", "\n").removesuffix("\n").split("\n")
    for hunk in _anchored(hunks.between(kept, old_blob, new_blob)):
        text = "".join(f"{lines[number - 1]}\n" for number in hunk.new)
        first = hunk.old.start if len(hunk.old) > 1 else None
        yield ReviewComment(path=path, line=hunk.old[-1], start_line=first, suggestion=text)


def _anchored(found: list[Hunk]) -> list[Hunk]:
    """A suggestion replaces lines, so an insertion takes in the line before it, or at the top the line after it."""
    anchored: list[Hunk] = []
    for hunk in found:
        old, new = hunk.old, hunk.new
        if not old:
            new = range(new.start - 1, new.stop) if old.start else range(new.start, new.stop + 1)
            old = range(max(old.start, 1), max(old.start, 1) + 1)
        if anchored and old.start < anchored[-1].old.stop:
            new = range(anchored.pop().new.start, new.stop)
        anchored.append(Hunk(old, new))
    return anchored


def _patch(kept: Path, head: str, sha: str, paths: list[str]) -> str:
    patch = git_bytes(kept, "--literal-pathspecs", "diff", "--no-ext-diff", "--binary", head, sha, "--", *paths)
    try:
        text = patch.decode()
    except UnicodeDecodeError:
        raise KeptBack(wording.WhyUnpublished.NOT_SUGGESTIBLE(what="text that is not UTF-8"), WITHOUT_IT) from None
    fence = backticks_around(text)
    return f"{wording.REST_AS_A_PATCH}\n\n{fence}diff\n{text}{fence}"
