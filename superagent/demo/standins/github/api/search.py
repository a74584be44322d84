"""The search for issues and pull requests: words, quoted phrases, and the qualifiers `repo:` and `is:`."""

import re
from dataclasses import dataclass

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github.api import pages, validation
from superagent.demo.standins.github.issues import Issue
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

LONGEST_TEXT = 256

routes = Routes()


@dataclass
class Query:
    repositories: set[str]
    traits: set[str]
    phrases: list[str]

    @classmethod
    def parse(cls, text: str) -> "Query":
        query = cls(set(), set(), [])
        for qualifier, term in re.findall(r'(?:(repo|is):)?("[^"]*"|\S+)', text.lower()):
            if qualifier:
                (query.repositories if qualifier == "repo" else query.traits).add(term)
            else:
                query.phrases.append(term.strip('"'))
        return query

    def matches(self, issue: Issue) -> bool:
        traits = {issue.state, *(("pr", "pull-request") if issue.as_pull() else ("issue",))}
        text = "\n".join([issue.title, issue.body, *(comment.body for comment in issue.comments)]).lower()
        return self.traits <= traits and all(phrase in text for phrase in self.phrases)


@routes.on("GET", "/search/issues")
def search_issues(site: Site, request: Request) -> Response:
    """Each further `repo:` widens the search, and a search without any covers every repository."""
    query = Query.parse(request.query.get("q", ""))
    if not query.traits & {"issue", "pr", "pull-request"}:
        raise Refusal(422, "Query must include 'is:issue' or 'is:pull-request'")
    if len(" ".join(query.phrases)) > LONGEST_TEXT:
        message = f"The search is longer than {LONGEST_TEXT} characters."
        raise validation.failed("Search", "invalid", field="q", message=message)
    searched = [each for name, each in site.repositories.items() if name in (query.repositories or {name})]
    found = [issue for repository in searched for issue in repository.issues if query.matches(issue)]
    fields = {"incomplete_results": False, "search_type": "lexical"}
    return pages.page(site, request, found, lambda issue: {**shapes.issue(issue), "score": 1.0}, key="items", **fields)
