"""Which conversation a search names: a link, `#12`, a Thread's name, or a chat message's id."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from sources.github.repository_identity import Whereabouts
from superagent.config.store import Stored
from superagent.core.threads.models import Source, Thread, Trigger

_REPOSITORY = r"(?P<repository>[\w-]{1,100}/[\w.-]{1,100})"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
# Any host, as GitHub's web address cannot be told from that of its API.
_LINK = re.compile(
    rf"/{_REPOSITORY}/(?:issues|pull)/{_NUMBER}(?!\w)[^#\s]*(?:#(?P<anchor>[\w-]+))?", re.ASCII | re.IGNORECASE
)
_SHORT = re.compile(rf"(?:{_REPOSITORY} ?#|(?P<name>[\w.-]{{1,100}}) ?#|#?){_NUMBER}", re.ASCII)


@dataclass(frozen=True)
class Subject:
    key: str
    name: str
    source: Source | None  # None if no Source has the repository
    anchor: str = ""  # how the address of the one message that is meant ends


def named_by(words: str, sources: list[Source], stored: Stored) -> list[Subject]:
    if found := _LINK.search(words) or _SHORT.fullmatch(words):
        return list(_on_github(found.groupdict(), sources, stored))
    return _stored(words, sources) if sources and words and " " not in words else []


def _on_github(parts: dict[str, str | None], sources: list[Source], stored: Stored) -> Iterator[Subject]:
    """Not through the kind's `references`, which skips a Source that is switched off: that may be the answer."""
    repository, short, anchor = (parts["repository"] or "").lower(), (parts.get("name") or "").lower(), ""
    if (given := parts.get("anchor")) and re.fullmatch(r"(issuecomment-|pullrequestreview-|(discussion_)?r)\d+", given):
        anchor = f"#discussion_{given}" if given.startswith("r") else f"#{given}"
    matches = []
    for source in sorted(sources, key=lambda each: not each.enabled):
        known_as, names = _names(source, stored)
        shorts = {source.name.lower(), *(name.partition("/")[2] for name in names)}
        if names and (repository in names if repository else not short or short in shorts):
            matches.append(
                Subject(f"{known_as.lower()}#{parts['number']}", f"{known_as}#{parts['number']}", source, anchor)
            )
    yield from matches
    if repository and not matches:
        key = f"{repository}#{parts['number']}"
        yield Subject(key, key, None, anchor)


def _names(source: Source, stored: Stored) -> tuple[str, frozenset[str]]:
    """The repository's name in Thread keys, and all that it has had."""
    if source.kind != "github" or source.name not in stored.names("sources"):
        return "", frozenset()
    configured: str = stored.document["sources"][source.name]["repository"]
    known = Whereabouts.model_validate(source.state["repository"]) if "repository" in source.state else None
    if known and configured.lower() in known.names:
        return known.known_as, known.names
    return configured, frozenset([configured.lower()])


def _stored(word: str, sources: list[Source]) -> list[Subject]:
    """A Thread's name is its Source's and then its key, or in a chat the id of its first message."""
    by_name, last = {source.name: source for source in sources}, re.split("[/#]", word)[-1]
    source, _, key = word.partition("/")
    holding = list(Trigger.objects.filter(source__in=by_name, key=last).values_list("thread", flat=True))
    threads = Thread.objects.filter(Q(source=source, key=key) | Q(id__in=holding))
    return [Subject(each.key, each.name, by_name[each.source_id]) for each in threads]
