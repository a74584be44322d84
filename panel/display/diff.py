"""Parses git's patch into files with numbered lines. The patch may be cut off anywhere."""

import re
from dataclasses import dataclass, field

_HUNK = re.compile(r"@@ -(\d{1,10})(?:,\d+)? \+(\d{1,10})(?:,\d+)? @@")
_KINDS = {"+": "added", "-": "removed", " ": "kept"}


@dataclass(frozen=True)
class PatchLine:
    kind: str  # added, removed, kept or note
    text: str
    old: str = ""
    new: str = ""


@dataclass
class File:
    name: str
    lines: list[PatchLine] = field(default_factory=list)

    @property
    def added(self) -> int:
        return sum(line.kind == "added" for line in self.lines)

    @property
    def removed(self) -> int:
        return sum(line.kind == "removed" for line in self.lines)


def files_of(patch: str) -> list[File]:
    # Not splitlines(), which also breaks at characters that git takes for a line's content.
    parts = f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]
    return [_file(*part.split("\n")) for part in parts]


def _file(names: str, *lines: str) -> File:
    """Parse one file's part of the patch. `names` is `a/NAME b/NAME`, in which a name may have spaces."""
    file, old, new, in_hunk = File(names[len(names) // 2 + 1 :].strip('"').removeprefix("b/")), 0, 0, False
    for line in lines:
        if hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            file.lines.append(PatchLine("note", line))
        elif in_hunk and (kind := _KINDS.get(line[:1])):
            was, stays = kind != "added", kind != "removed"
            file.lines.append(PatchLine(kind, line, str(old) if was else "", str(new) if stays else ""))
            old, new = old + was, new + stays
        elif line.startswith("rename to "):
            file.name = line.removeprefix("rename to ").strip('"')
        elif not line.startswith(("index ", "--- ", "+++ ", "similarity index ")):
            file.lines.append(PatchLine("note", line))
    return file
