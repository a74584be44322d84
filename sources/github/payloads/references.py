"""The issues and pull requests that a text refers to."""

import re

from sources.github.payloads.mentions import text_outside_code
from sources.github.settings import spellings
from superagent.core.ports.events import Place
from superagent.core.ports.forge import Workplace

_REPOSITORY = r"[\w-]{1,100}/[\w.-]{1,100}"
_NUMBER = r"([1-9][0-9]{0,9})(?!\w)"
# Any host matches: the web pages' address cannot be told from the API's, and a wrong match only adds context.
_ADDRESS = re.compile(rf"https?://[^/\s]{{1,255}}/({_REPOSITORY})/(?:issues|pull)/{_NUMBER}", re.ASCII)
_SHORT = re.compile(rf"(?<![\w/.&-])({_REPOSITORY})?#{_NUMBER}", re.ASCII)


def references(text: str, workplace: Workplace) -> list[Place]:
    """Finds only Threads in repositories that a Source has. `#123` in code is skipped: it is more likely a colour."""
    found = _ADDRESS.findall(text)
    if _SHORT.search(text):
        found += _SHORT.findall(text_outside_code(text))
    if not found:
        return []
    own = workplace.repository.lower()
    known = spellings() | {own: (workplace.source, own)}
    named = ((known.get((repository or own).lower()), number) for repository, number in dict.fromkeys(found))
    return [Place(place[0], f"{place[1]}#{number}") for place, number in named if place]
