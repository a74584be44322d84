"""The host's own English, put into the reader's language only as a page shows it.

Errors, findings and reasons are stored, printed by commands and matched by code, so they are made in English. Those
marked with `gettext_noop` are recognised here. Their placeholders are `{named}`, each a word or a list of words.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import polib
from django.conf import settings
from django.utils.translation import get_language, to_locale

MOST_CLAUSES = 4  # in one marked text
_BREAK = re.compile(r"(?<=[.:]) ")
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class _Catalogue:
    plain: dict[str, str]
    shaped: dict[re.Pattern[str], str]

    def find(self, text: str) -> str | None:
        if text in self.plain:
            return self.plain[text]
        for pattern, translation in self.shaped.items():
            if found := pattern.fullmatch(text):
                return translation.format(**found.groupdict())
        return None


def translated(text: str) -> str:
    """What is not recognised, such as GitHub's own words after ours, stays as it is."""
    if not (catalogue := _catalogue(get_language())):
        return text
    return "\n".join(_line(line, catalogue) for line in text.split("\n"))


def _line(line: str, catalogue: _Catalogue) -> str:
    clauses, start, parts = _BREAK.split(line), 0, []
    while start < len(clauses):
        for end in range(min(start + MOST_CLAUSES, len(clauses)), start, -1):
            if found := catalogue.find(" ".join(clauses[start:end])):
                break
        parts.append(found or clauses[start])
        start = end
    return "".join(part if part.endswith("。") else f"{part} " for part in parts[:-1]) + parts[-1]


@cache
def _catalogue(language: str) -> _Catalogue | None:
    path = Path(settings.LOCALE_PATHS[0], to_locale(language), "LC_MESSAGES", "django.mo")
    if not path.exists():
        return None
    plain = {each.msgid: each.msgstr for each in polib.mofile(str(path)) if each.msgstr and not each.msgctxt}
    return _Catalogue(plain, {_pattern(text): plain[text] for text in plain if _PLACEHOLDER.search(text)})


def _pattern(text: str) -> re.Pattern[str]:
    pieces = enumerate(_PLACEHOLDER.split(text))
    return re.compile("".join(rf"(?P<{it}>\S+(?:, \S+)*)" if at % 2 else re.escape(it) for at, it in pieces))
