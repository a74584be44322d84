"""Finding the issue behind a past fix, and reading it as it stood before the fix. Nothing is stored.

GitHub's times and git's have whole seconds. What was added to an issue in the fix's own second counts as later.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import islice, takewhile

from pydantic import AliasPath, BaseModel, Field

from sources.github.client.api import Api
from sources.github.forge.others_pull_requests import REFERENCE, closed_by, numbers_in, without_addresses
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.mentions import text_outside_code
from sources.github.payloads.objects import Issue, Moment, Post, RepositoryName
from sources.github.webhook.edit_authors import EDITORS, EditHistory
from superagent.config.redaction import redact
from superagent.config.text import Text, shorten
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import PastRequest

MOST_TRIED = 5  # of the issues that one text closes, and of the pull requests that a message names
MOST_COMMENTS = 20
LONGEST_COMMENT = 4_000
MOST_LISTED = 500  # of an issue's comments, and of its events
CLOSING_TAKES = timedelta(minutes=1)  # automation often labels an issue, or comments on it, as it is closed

_NAMED = re.compile(rf"(?<![\w/.&-]){REFERENCE}", re.ASCII | re.IGNORECASE)
# How GitHub names the pull request in the subject of a merge commit, and of a squashed one.
_MERGED = re.compile(r"^Merge pull request #([0-9]{1,10})\b|\(#([0-9]{1,10})\)\r?$", re.ASCII | re.MULTILINE)


class _Histories(BaseModel):
    nodes: list[EditHistory | None] = []


class _Event(BaseModel):
    created_at: Moment
    former_title: Text = Field("", validation_alias=AliasPath("rename", "from"))


def request_behind(api: Api, message: str, before: datetime, *, login: Callable[[], str]) -> PastRequest | None:
    """`login` returns the agent's, and is called only if there is a comment to judge."""
    if not _NAMED.search(message := without_addresses(message)):
        return None
    with suppress(Gone):
        repository = api.get(RepositoryName, api.path)
        for issue in _settled_by(api, repository, message):
            if issue.created_at <= before and (text := _body_before(api, issue, before)) is not None:
                return PastRequest(
                    title=redact(_title_before(api, issue, before)),
                    text=redact(text),
                    url=issue.html_url,
                    thread=issue.thread(repository).name,
                    comments=_comments_before(api, issue, before, cache(login)),
                )
    return None


def _settled_by(api: Api, repository: RepositoryName, message: str) -> Iterator[Issue]:
    """Yields the issues that the message or its pull request closes, or else the only one that it names."""
    read, name = cache(partial(_read, api, repository)), repository.full_name
    merged = list(dict.fromkeys(merge or squash for merge, squash in _MERGED.findall(message)))[:MOST_TRIED]
    pulls = {number: found for number in merged if (found := read(number)) and found.scope == "pulls"}
    texts = [message, *(text_outside_code(without_addresses(pull.body)) for pull in pulls.values())]
    numbers = [number for text in texts for number in closed_by(text, name)[:MOST_TRIED]]
    if not numbers:
        named = [number for number in numbers_in(name, _NAMED.findall(message)) if number not in pulls]
        numbers = named if len(named) == 1 else []
    return (found for found in map(read, dict.fromkeys(numbers)) if found and found.scope == "issues")


def _read(api: Api, repository: RepositoryName, number: str) -> Issue | None:
    with suppress(Gone):
        issue = api.get(Issue, f"{api.path}/issues/{number}")
        # GitHub redirects to an issue that was transferred, and the agent may be able to read more than this Source.
        return issue if issue.is_in(repository) else None
    return None


def _body_before(api: Api, issue: Issue, before: datetime) -> str | None:
    """Returns None if the body may have been edited since, and what it was is not known."""
    if issue.changed_at < before:
        return issue.body
    if not (history := _edit_history(api, issue)):
        last_explained = max(before, issue.closed_at + CLOSING_TAKES) if issue.closed_at else before
        return issue.body if issue.changed_at <= last_explained else None
    if not history.edited_at or history.edited_at < before:
        return history.body
    # The list is newest first, and ends with the first version unless it was cut off.
    versions = sorted(filter(None, reversed(history.versions or [])), key=lambda each: each.at)
    earlier = [each for each in versions if each.at < before] or [v for v in versions[:1] if v.at <= issue.created_at]
    return (earlier[-1].text or None) if earlier else None  # a version that was deleted has no text


def _edit_history(api: Api, issue: Issue) -> EditHistory | None:
    with suppress(Gone, Refused):
        return next(iter(api.graphql(_Histories, EDITORS, ids=[issue.node_id]).nodes), None)
    return None


def _title_before(api: Api, issue: Issue, before: datetime) -> str:
    if issue.changed_at >= before:
        with suppress(Gone, Refused):
            events = islice(api.pages(_Event, f"{api.path}/issues/{issue.number}/events"), MOST_LISTED)
            if later := [each for each in events if each.former_title and each.created_at >= before]:
                return min(later, key=lambda each: each.created_at).former_title
    return issue.title


def _comments_before(api: Api, issue: Issue, before: datetime, login: Callable[[], str]) -> tuple[str, ...]:
    listed = islice(api.pages(Post, f"{api.path}/issues/{issue.number}/comments"), MOST_LISTED)
    unchanged = (each for each in takewhile(lambda post: post.created_at < before, listed) if each.changed_at < before)
    peoples = (each for each in unchanged if not (each.actor.is_bot or is_the_agents(each, login())))
    return tuple(shorten(redact(each.body), LONGEST_COMMENT) for each in islice(peoples, MOST_COMMENTS))
