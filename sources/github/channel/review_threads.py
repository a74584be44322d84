"""Resolving a review thread, which only GraphQL can do."""

from pydantic import AliasPath, BaseModel, Field

from sources.github.client.api import Api
from superagent.config.text import Text
from superagent.core.ports.failures import Gone

THREADS = """query ReviewThreads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { id } } }
      }
    }
  }
}"""
_LIST = ("repository", "pullRequest", "reviewThreads")


class _Thread(BaseModel):
    id: Text
    is_resolved: bool = Field(False, alias="isResolved")
    top: Text = Field("", validation_alias=AliasPath("comments", "nodes", 0, "id"))


class _Page(BaseModel):
    threads: list[_Thread] = Field(validation_alias=AliasPath(*_LIST, "nodes"))
    has_more: bool = Field(False, validation_alias=AliasPath(*_LIST, "pageInfo", "hasNextPage"))
    end: Text = Field("", validation_alias=AliasPath(*_LIST, "pageInfo", "endCursor"))


def resolve(api: Api, number: int, top_node_id: str) -> None:
    """Resolves the review thread that starts with this comment. A repeat changes nothing."""
    owner, _, name = api.repository_name().partition("/")
    after = None
    while True:
        page = api.graphql(_Page, THREADS, owner=owner, name=name, number=number, after=after)
        if thread := next((each for each in page.threads if each.top == top_node_id), None):
            if not thread.is_resolved:
                api.mutate("resolveReviewThread", threadId=thread.id)
            return
        if not page.has_more:
            raise Gone("The review thread no longer exists.")
        after = page.end
