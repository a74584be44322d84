"""A file as the model sees it, and the way back from the model's text to the file's bytes.

The model is not shown line ends, a byte order mark, bytes that are not UTF-8, or secrets. A change keeps all of those
as they are stored, or is refused. Stored text is as the sandbox reads it, with a lone surrogate for each stray byte.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from superagent.config.text import MASK, masked_pieces, storable

BYTE_ORDER_MARK = "\ufeff"
# In these encodings a character's later bytes can look like ASCII.
DOUBLE_BYTE_ENCODINGS = ("gb18030", "cp932", "cp950", "cp949")

BINARY = "It is not UTF-8 text, but UTF-16 or binary. Use the shell, with a program that keeps its encoding."
NOT_UTF8 = (
    "It is not UTF-8, so this tool can add only ASCII to it, and cannot change a part of its other characters. Edit a "
    "smaller passage that leaves those out, or use the shell, with a program that keeps the file's encoding."
)
DECLARES_ANOTHER = (
    "Your text declares an encoding that is not UTF-8, and this tool writes only UTF-8. Use the shell, with a program "
    "that writes that encoding."
)
NOT_SHOWN = (
    "It has bytes that you see as \ufffd, and it is not clear where they should go. Leave them out of your edit."
)
LOOK_ALIKE = "Some of its lines differ only in what you are not shown. Edit a passage that has just one of them."
WRITES_A_MASK = (
    f"`{MASK}` stands for a secret that you are not shown, and is never written in its place. Edit a smaller passage "
    "that leaves it out, or copy the line with the shell. If you do mean these very words, write them with the shell."
)
WRITES_A_GAP = "Your text has the host's note that something was left out. Use `edit_file` on the part that you saw."

_CRLF = r"(?<!\r)\r++\n"  # a file that was converted twice has two CRs before each LF
_LINE_END = re.compile(rf"({_CRLF}|\r|\n)")
_STRAY_BYTE = re.compile("[\ud800-\udfff]")
# After an open bracket it is a call's argument, which speaks of another file.
_DECLARATION = re.compile(r"""[^(]*?(?:(?:coding|charset) *[:=]|@charset) *["']?(?:x-)?([\w-]+)""", re.I | re.A)
_GAP = re.compile(r"\[… [\d,]+ bytes left out …\]|\[\d+ lines in all\. Go on with start=\d+\.\]")


class CannotChange(Exception):
    """The change cannot be made as it was meant. The message is worded for the model."""


@dataclass(frozen=True)
class _Line:
    text: str  # as stored
    end: str
    start: int = 0  # its position in the stored text


class TextFile:
    def __init__(self, stored: str, secrets: Iterable[str] = ()) -> None:
        self.stored = stored
        self.is_utf8 = not (_STRAY_BYTE.search(stored) or _declares_another_encoding(stored))
        self._secrets = [piece for piece in masked_pieces(secrets) if piece in stored and not _LINE_END.search(piece)]
        self._start = int(stored.startswith(BYTE_ORDER_MARK))
        self._has_only_cr = "\r" in stored and "\n" not in stored
        self._secret = re.compile("|".join(map(re.escape, self._secrets)) or "(?!)")
        # What the model cannot spell, in the stored text and in its own. In another encoding, even bytes that happen
        # to be valid UTF-8 do not mean what they show.
        unreadable = "[^\x01-\x7f]+" if not self.is_utf8 else "[\0\ufffd]+" if "\0" in stored else "(?!)"
        self._unreadable = re.compile(unreadable)
        self._hidden = re.compile(f"{self._secret.pattern}|{re.escape(MASK)}|{unreadable}")

    @property
    def is_binary(self) -> bool:
        """Whether even ASCII cannot be read or written as such, as in UTF-16. UTF-8 text may have an odd NUL."""
        nuls = self.stored.count("\0")
        has_wide_mark = self.stored.startswith(("\udcff\udcfe", "\udcfe\udcff"))
        return has_wide_mark or (nuls > 0 and (not self.is_utf8 or nuls * 4 >= len(self.stored)))

    @cached_property
    def shown(self) -> str:
        """The text for the model. Among other line ends a lone CR stays, so that line numbers agree with git's."""
        return re.sub("\r" if self._has_only_cr else _CRLF, "\n", self._show(self.stored[self._start :]))

    def rewritten(self, content: str) -> str:
        """Returns the text to store when the model gives the whole content."""
        self._require_text()
        mark, content = self.stored[: self._start], self._without_mark(content)
        if self.stored == mark or not content:
            return self._checked(mark + content)
        old, new = self._lines(self._start, len(self.stored)), _split(content)
        # Whether the last line has an end cannot be seen in a listing, so that stays as it is too.
        has_final_end = not old[-1].text and len(old) > 1
        if has_final_end:
            old.pop()
        if not new[-1].text and len(new) > 1:
            new.pop()
        lines = self._merged(old, new)
        return self._checked(mark + _joined(lines) + (lines[-1].end if has_final_end else ""))

    def edited(self, old: str, new: str) -> tuple[str, int]:
        """Returns the text to store with this one passage replaced, and the number of the passage's first line."""
        self._require_text()
        if self._start and old.startswith(BYTE_ORDER_MARK):
            old, new = old[1:], self._without_mark(new)
        text, wanted = (_LINE_END.sub("\n", self._show(each)) for each in (self.stored[self._start :], old))
        found = [match.start() for match in islice(re.finditer(f"(?={re.escape(wanted)})", text), 1000)]
        numbers = [self._line_number(self._position(start)) for start in found[:10]]
        if len(found) != 1:
            raise CannotChange(_why_not(text, wanted, len(found), numbers))
        start, end = self._position(found[0]), self._position(found[0] + len(wanted))
        if self._splits_a_character(start) or self._splits_a_character(end):
            raise CannotChange(NOT_UTF8)
        if _LINE_END.sub("\n", self._show(self.stored[start:end])) != wanted:  # it starts or ends inside a mask
            raise CannotChange(WRITES_A_MASK)
        passage = _joined(self._merged(self._lines(start, end), _split(new)))
        return self._checked(self.stored[:start] + passage + self.stored[end:]), numbers[0]

    def _require_text(self) -> None:
        if self.is_binary:
            raise CannotChange(BINARY)

    def _checked(self, text: str) -> str:
        if self.is_utf8 and not text.isascii() and _declares_another_encoding(text):
            raise CannotChange(DECLARES_ANOTHER)
        if text.count(MASK) > self.stored.count(MASK):
            raise CannotChange(WRITES_A_MASK)
        if len(_GAP.findall(text)) > len(_GAP.findall(self.stored)):
            raise CannotChange(WRITES_A_GAP)
        return text

    def _show(self, text: str) -> str:
        return storable(self._secret.sub(MASK, text))

    def _without_mark(self, text: str) -> str:
        return text.removeprefix(BYTE_ORDER_MARK) if self._start else text

    def _position(self, shown: int) -> int:
        """Turn a position in the text that has masks and plain line ends into one in the stored text."""
        position = shown + self._start
        for found in re.finditer(f"({_CRLF})|{self._secret.pattern}", self.stored):
            if found.start() >= position:
                break
            position = max(position + len(found[0]) - (1 if found[1] else len(MASK)), found.end())
        return position

    def _line_number(self, position: int) -> int:
        return self.stored.count("\r" if self._has_only_cr else "\n", 0, position) + 1

    def _lines(self, start: int, end: int) -> list[_Line]:
        """Returns a passage's lines. The last one gets the end that a line added after it should have."""
        *lines, last = _split(self.stored[start:end], start)
        return [*lines, replace(last, end=self._end_near(end))]

    def _end_near(self, position: int) -> str:
        if self._has_only_cr:
            return "\r"
        if (newline := self.stored.find("\n", position)) < 0:
            newline = self.stored.rfind("\n")
        return "\r\n" if newline > 0 and self.stored[newline - 1] == "\r" else "\n"

    def _merged(self, old: list[_Line], new: list[_Line]) -> list[_Line]:
        """Returns the new lines as they are to be stored. A line end is taken as given only if it has a CR."""
        shown = [self._show(line.text) for line in old]
        spellings: dict[str, set[str]] = {}
        for text, line in zip(shown, old, strict=True):
            spellings.setdefault(text.strip(), set()).add(line.text.strip())
        # Lines that look the same but are not cannot be told apart once one of them moves or goes.
        look_alikes = {text for line in new if len(spellings.get(text := line.text.strip(), ())) > 1}
        merged: list[_Line] = []
        for is_equal, before, after in _blocks(shown, [line.text for line in new]):
            replaced, written = old[before], new[after]
            texts = [line.text for line in replaced] if is_equal else self._restored(written, replaced, spellings)
            if texts is None:
                if look_alikes & {text.strip() for text in [*shown[before], *(line.text for line in written)]}:
                    raise CannotChange(LOOK_ALIKE)
                had_secret = any(self._secret.search(line.text) for line in replaced)
                texts = [self._moved_or_new(line.text, spellings, replaces_a_secret=had_secret) for line in written]
            for number, (text, line) in enumerate(zip(texts, written, strict=True)):
                model = old[max(min(before.start + number, before.stop - 1), 0)]
                end = model.end if len(replaced) == len(written) else self._end_near(model.start)
                merged.append(_Line(text, line.end if "\r" in line.end else end))
        return merged

    def _restored(self, new: list[_Line], old: list[_Line], spellings: dict[str, set[str]]) -> list[str] | None:
        """Returns the new lines with what was hidden in the old ones put back, if all of it has kept its place."""
        hidden = [(line, found) for line in old for found in self._hidden.finditer(line.text)]
        written = [(line, found) for line in new for found in self._hidden.finditer(line.text)]
        if len(hidden) != len(written) or not all(self._is_copy(*a, *b) for a, b in zip(written, hidden, strict=True)):
            return None
        originals = (found[0] for _, found in hidden)
        restored = [self._hidden.sub(lambda _: next(originals), line.text) for line in new]
        has_swapped = any(text not in spellings.get(self._show(text), {text}) for text in map(str.strip, restored))
        return None if has_swapped else restored

    def _is_copy(self, line: _Line, found: re.Match[str], old: _Line, original: re.Match[str]) -> bool:
        if self._secret.fullmatch(original[0]):  # after other words, the mask would put the secret to another use
            return line.text[: found.end()].lstrip() == self._show(old.text[: original.end()]).lstrip()
        end = original.end()
        while original[0] != MASK and self._splits_a_character(old.start + end):
            end += 1
        return found[0] == storable(original[0]) and line.text.startswith(
            self._show(old.text[original.start() : end]), found.start()
        )

    def _moved_or_new(self, text: str, spellings: dict[str, set[str]], *, replaces_a_secret: bool) -> str:
        if len(stored := spellings.get(text.strip(), set())) == 1:
            return text.replace(text.strip(), next(iter(stored)), 1)
        if MASK in text and replaces_a_secret:
            raise CannotChange(WRITES_A_MASK)
        if self._unreadable.search(text):
            raise CannotChange(NOT_SHOWN if self.is_utf8 else NOT_UTF8)
        return text

    def _splits_a_character(self, position: int) -> bool:
        """Whether this position may be inside a character, in any encoding that the file could have."""
        if self.is_utf8 or not self._start < position < len(self.stored):
            return False
        if not any(each.isascii() for each in self.stored[position - 1 : position + 1]):
            return True
        start, end = self.stored.rfind("\n", 0, position) + 1, self.stored.find("\n", position)
        head, line = self.stored[start:position], self.stored[start : end if end >= 0 else None]
        return any(_decodes(line, each) and not _decodes(head, each) for each in self._possible_encodings)

    @cached_property
    def _possible_encodings(self) -> list[str]:
        """One damaged line rules every encoding out, and then each is possible for the other lines."""
        return [each for each in DOUBLE_BYTE_ENCODINGS if _decodes(self.stored, each)] or list(DOUBLE_BYTE_ENCODINGS)


def _declares_another_encoding(text: str) -> bool:
    """Whether one of the first two lines names a known encoding that is neither UTF-8 nor ASCII."""
    if text.startswith(BYTE_ORDER_MARK):
        return False
    for found in filter(None, map(_DECLARATION.match, text[:2_000].splitlines()[:2])):
        with suppress(LookupError, UnicodeError):
            "a".encode(found[1])  # raises for a codec that is not for text, such as base64
            return codecs.lookup(found[1]).name not in {"utf-8", "utf-8-sig", "ascii"}
    return False


def _decodes(text: str, encoding: str) -> bool:
    try:
        text.encode(errors="surrogateescape").decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _split(text: str, start: int = 0) -> list[_Line]:
    """Returns one line more than the text has line ends."""
    parts, lines = _LINE_END.split(text), []
    for words, end in zip(parts[::2], [*parts[1::2], ""], strict=True):
        lines.append(_Line(words, end, start))
        start += len(words) + len(end)
    return lines


def _joined(lines: list[_Line]) -> str:
    """Returns the lines without the end of the last."""
    return "".join(line.text + line.end for line in lines[:-1]) + lines[-1].text


def _blocks(old: list[str], new: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    """Yields the corresponding stretches of two lists of lines, each with whether they are equal."""
    # Equal ends are set aside first: among repeated lines, the longest match may pair lines that are far apart.
    most = min(len(old), len(new))
    head = next((count for count in range(most) if old[count] != new[count]), most)
    tail = next((count for count in range(most - head) if old[-1 - count] != new[-1 - count]), most - head)
    yield True, slice(0, head), slice(0, head)
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        yield kind == "equal", slice(head + start, head + end), slice(head + new_start, head + new_end)
    yield True, slice(len(old) - tail, len(old)), slice(len(new) - tail, len(new))


def _why_not(text: str, old: str, count: int, lines: list[int]) -> str:
    if count:
        places = f"{max(count, text.count(old))} places, at lines {', '.join(map(str, lines))}"
        return f"`old` matches in {places}. Include more of the lines around it."
    if old.strip() and "".join(old.split()) in "".join(text.split()):
        return "`old` matches only if white space is ignored. Read the file and copy the passage exactly."
    return "`old` is not in the file. Read the file to see what it holds now."
