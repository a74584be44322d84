"""A private repository's attachments do not open to an App's token. Its rendered messages have addresses that do."""

import html
from collections.abc import Iterator

from pydantic import BaseModel, JsonValue

from sources.github.client.api import Api
from superagent.core.ports.failures import OutsideError

RENDERED = """query Rendered($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ... on Issue { bodyHTML comments(last: 50) { nodes { bodyHTML } } }
      ... on PullRequest {
        bodyHTML
        comments(last: 50) { nodes { bodyHTML } }
        reviews(last: 10) { nodes { bodyHTML comments(first: 30) { nodes { bodyHTML } } } }
      }
    }
  }
}"""


class _Rendered(BaseModel):
    repository: JsonValue = None


def rendered_messages(api: Api, number: int) -> list[str]:
    """The HTML of a Thread's opening and latest messages, or nothing."""
    try:
        owner, _, name = api.repository_name().partition("/")
        found = api.graphql(_Rendered, RENDERED, owner=owner, name=name, number=number)
    except OutsideError:
        return []
    return [html.unescape(each) for each in _strings(found.repository)]


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
