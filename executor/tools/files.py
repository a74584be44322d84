"""The tools that read, write and edit files in the sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from executor.llm.images import NotAnImage, image_from
from executor.tools.text_file import CannotChange, TextFile
from executor.tools.tool import CloneTool, Result, ToolError
from executor.workspace.workspace import Workspace
from superagent.config.redaction import known_secrets
from superagent.config.text import Text

PATH = "Relative to the root of the clone."
LONGEST_PAGE = 29_000  # bytes; a longer result would lose its middle
NOT_UTF8 = "[This file is not UTF-8. Bytes that cannot be shown appear as \ufffd. An edit may add only ASCII.]"
KEPT = "This tool keeps line ends, a byte order mark and the final newline. To change those, use the shell."


class ReadFile(CloneTool):
    """Read a text file, or look at an image. Each line comes after its number and a tab, which are not part of the
    file. A secret in it is shown as `[redacted]`."""

    name = "read_file"
    path: Text = Field(description=PATH)
    start: int = Field(1, ge=1, description="The first line to show.")
    lines: int = Field(600, ge=1, description="How many lines to show.")

    def run(self, workspace: Workspace) -> Result:
        file = _open(workspace, self.path)
        if file.is_binary:
            return self._as_image(file.stored.encode(errors="surrogateescape"))
        if not file.shown:
            return Result("The file is empty.")
        lines = file.shown.removesuffix("\n").split("\n")
        if self.start > len(lines):
            raise ToolError(f"{self.path} has only {len(lines)} lines.")
        listing: list[str] = []
        room = LONGEST_PAGE
        for number, line in enumerate(lines[self.start - 1 :][: self.lines], self.start):
            room -= len((entry := f"{number}\t{line}").encode()) + 1
            if room < 0 and listing:
                break
            listing.append(entry)
        following = self.start + len(listing)
        if not file.is_utf8:
            listing.append(NOT_UTF8)
        if following <= len(lines):
            listing.append(f"[{len(lines)} lines in all. Go on with start={following}.]")
        return Result("\n".join(listing))

    def _as_image(self, data: bytes) -> Result:
        try:
            return Result(f"The image {self.path}:", images=(image_from(data),))
        except NotAnImage as error:
            raise ToolError(f"{self.path} is not UTF-8 text. It is UTF-16 or a binary file, and {error}.") from error


class WriteFile(CloneTool):
    """Create a file and its directories, or replace all of its content. An existing file keeps its line ends, its byte
    order mark, and its final newline or the lack of one: to change those, use the shell."""

    name = "write_file"
    path: Text = Field(description=PATH)
    content: str

    def run(self, workspace: Workspace) -> Result:
        file = _open(workspace, self.path, missing_ok=True)
        with _explaining(self.path):
            text = file.rewritten(self.content)
        if text == file.stored != self.content:
            return Result(f"{self.path} is as it was. {KEPT}")
        workspace.sandbox.write(self.path, text)
        return Result(f"Wrote {self.path}.")


class EditFile(CloneTool):
    """Replace one passage of a file. `old` must match in exactly one place, white space included. Write line ends as
    plain newlines: the file keeps its own."""

    name = "edit_file"
    path: Text = Field(description=PATH)
    old: str = Field(min_length=1)
    new: str

    def run(self, workspace: Workspace) -> Result:
        file = _open(workspace, self.path)
        with _explaining(self.path):
            text, line = file.edited(self.old, self.new)
        if text == file.stored and self.old != self.new:
            return Result(f"{self.path} is as it was. {KEPT}")
        workspace.sandbox.write(self.path, text)
        return Result(f"Edited {self.path} at line {line}.")


def _open(workspace: Workspace, path: str, *, missing_ok: bool = False) -> TextFile:
    return TextFile(workspace.sandbox.read(path, missing_ok=missing_ok), known_secrets())


@contextmanager
def _explaining(path: str) -> Iterator[None]:
    try:
        yield
    except CannotChange as error:
        raise ToolError(f"{path} was not changed. {error}") from error
