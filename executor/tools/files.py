"""The tools that read, write and edit files in the sandbox."""

import re
from itertools import islice

from pydantic import Field

from executor.llm.images import NotAnImage, image_from
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace.ready_clone import Workspace
from superagent.config.text import Text, storable

PATH = "Relative to the root of the clone."
LONGEST_PAGE = 29_000  # bytes; a longer result would lose its middle


class ReadFile(Tool):
    """Read a text file, or look at an image. Each line comes after its number and a tab, which are not part of the
    file."""

    name = "read_file"
    path: Text = Field(description=PATH)
    start: int = Field(1, ge=1, description="The first line to show.")
    lines: int = Field(600, ge=1, description="How many lines to show.")

    def run(self, workspace: Workspace) -> Result:
        text = workspace.sandbox.read(self.path)
        if "\0" in text:
            return self._as_image(text.encode(errors="surrogateescape"))
        if not text:
            return Result("The file is empty.")
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        if self.start > len(lines):
            raise ToolError(f"{self.path} has only {len(lines)} lines.")
        listing: list[str] = []
        room = LONGEST_PAGE
        for number, line in enumerate(lines[self.start - 1 :][: self.lines], self.start):
            room -= len(storable(entry := f"{number}\t{line}").encode()) + 1
            if room < 0 and listing:
                break
            listing.append(entry)
        if (following := self.start + len(listing)) <= len(lines):
            listing.append(f"[{len(lines)} lines in all. Go on with start={following}.]")
        return Result("\n".join(listing))

    def _as_image(self, data: bytes) -> Result:
        try:
            return Result(f"The image {self.path}:", image=image_from(data))
        except NotAnImage as error:
            raise ToolError(f"{self.path} is a binary file, and {error}.") from error


class WriteFile(Tool):
    """Create a file and its directories, or replace all of its content."""

    name = "write_file"
    path: Text = Field(description=PATH)
    content: str

    def run(self, workspace: Workspace) -> Result:
        workspace.sandbox.write(self.path, self.content)
        return Result(f"Wrote {self.path}.")


class EditFile(Tool):
    """Replace one passage of a file. `old` must match in exactly one place, white space included."""

    name = "edit_file"
    path: Text = Field(description=PATH)
    old: str = Field(min_length=1)
    new: str

    def run(self, workspace: Workspace) -> Result:
        text = workspace.sandbox.read(self.path)
        old, new = self.old, self.new
        # Files are shown with plain line ends. A file that has only CRLF keeps its CRLF.
        if text.count("\r\n") == text.count("\n") > 0:
            old, new = (each.replace("\r\n", "\n").replace("\n", "\r\n") for each in (old, new))
        if (count := text.count(old)) != 1:
            raise ToolError(_why_not(text, old, count))
        workspace.sandbox.write(self.path, text.replace(old, new))
        line = text.count("\n", 0, text.index(old)) + 1
        return Result(f"Edited {self.path} at line {line}.")


def _why_not(text: str, old: str, count: int) -> str:
    if count:
        starts = (found.start() for found in islice(re.finditer(re.escape(old), text), 10))
        lines = ", ".join(str(text.count("\n", 0, start) + 1) for start in starts)
        return f"`old` matches in {count} places, at lines {lines}. Include more of the lines around it."
    if old.strip() and "".join(old.split()) in "".join(text.split()):
        return "`old` matches only if white space is ignored. Read the file and copy the passage exactly."
    return "`old` is not in the file. Read the file to see what it holds now."
