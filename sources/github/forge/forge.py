"""The Forge of one GitHub repository, which it reaches through the account of that repository's Source."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest

from sources.github.client.agent_login import known_login, login_of
from sources.github.client.api import Api
from sources.github.client.failures import DraftRefused
from sources.github.client.token_permissions import TokenUse
from sources.github.connect import look_up_login, noreply_address
from sources.github.forge import auto_merge, others_pull_requests
from sources.github.forge.backtest_history import PastIssue, read_history
from sources.github.forge.checks import GitHubChecks
from sources.github.payloads.agent_posts import body_of, marker
from sources.github.payloads.objects import GitRepository, RepositoryName, SearchResults
from sources.github.payloads.pull_state import Pull, pull_path
from sources.github.payloads.reviews import PullReview
from sources.github.settings import settings_of, source_with
from superagent.config.causes import Cause
from superagent.config.text import shorten
from superagent.core.ports.events import ThreadFacts
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Committer, Contribution, Proposal, PullRequestFacts, Remote, Workplace
from superagent.core.threads.models import Source

LONGEST_TITLE = 250
LONGEST_QUERY = 200  # GitHub refuses more than 256 characters


class GitHubForge:
    def __init__(self, workplace: Workplace) -> None:
        self.settings, self._account = settings_of(workplace.source)
        if self.settings.repository.lower() != workplace.repository.lower():
            raise Refused(f"The Source {workplace.source} no longer has the repository {workplace.repository}.")
        self._api = Api(self._account)
        self._path = self._api.path
        self.checks = GitHubChecks(self._api, workplace.source, Api(self._account, TokenUse.RERUN))

    @property
    def merger(self) -> auto_merge.GitHubMerger | None:
        if not (second := Api.for_merging(self._account)):
            return None
        return auto_merge.GitHubMerger(self._api, second, login_of(self._account))

    def remote(self, *, pushing: bool = False) -> Remote:
        repository = self._api.get(GitRepository, self._path)
        token = self._api.token(TokenUse.PUSH if pushing else TokenUse.FETCH)
        return Remote(repository.clone_url, "x-access-token", token, repository.default_branch)

    def committer(self) -> Committer:
        login = login_of(self._account)
        return Committer(
            name=self._account.commit_name or (f"{login}[bot]" if self._account.app_id else login),
            email=self._account.commit_email or noreply_address(self._account),
            signing_key=self._account.signing_key.get_secret_value(),
        )

    def propose(self, proposal: Proposal) -> PullRequestFacts:
        repository = self._api.get(GitRepository, self._path)
        pull = self._open_or_update(proposal)
        if pull.draft and not proposal.draft and pull.state == "open":
            try:
                self._api.mutate("markPullRequestReadyForReview", pullRequestId=pull.node_id)
            except (Gone, Refused) as error:
                raise Refused(Cause(f"{pull.html_url} is still a draft, so mark it ready there.", error)) from error
            pull.draft = False
        return pull.facts(repository, login_of(self._account))

    def pull_request(self, thread_key: str) -> PullRequestFacts:
        pull = self._api.get(Pull, pull_path(self._path, thread_key))
        return pull.facts(self._api.get(RepositoryName, self._path), login_of(self._account))

    def has_reviewer(self, thread_key: str, reviewer: str) -> bool:
        path = pull_path(self._path, thread_key)
        asked = self._api.get(Pull, path).requested_reviewers or []
        if any(each and each.login.lower() == reviewer.lower() for each in asked):
            return True
        return any(each.is_by(reviewer) for each in self._api.pages(PullReview, f"{path}/reviews"))

    def request_review(self, thread_key: str, reviewer: str) -> None:
        self._api.tell("POST", f"{pull_path(self._path, thread_key)}/requested_reviewers", reviewers=[reviewer])

    def withdraw_auto_merge(self, thread_key: str) -> None:
        auto_merge.withdraw(self._api, Api.for_merging(self._account), pull_path(self._path, thread_key))

    def contribution(self, thread: ThreadFacts) -> Contribution | None:
        return others_pull_requests.contribution(self._api, self.settings.repository, thread)

    def competitor(self, thread: ThreadFacts) -> str | None:
        return others_pull_requests.competitor(self._api, thread, login=login_of(self._account))

    def history(self, since: datetime) -> list[PastIssue]:
        login = known_login(Source.objects.get(name=self._account.source), self._account)
        # A backtest needs no server, so the Source may never have connected.
        return read_history(self._api, login or look_up_login(self._account), since)

    def is_private(self) -> bool:
        return bool(self._api.get(RepositoryName, self._path).private)

    def is_public(self) -> bool:
        return self._api.get(RepositoryName, self._path).private is False

    def source_at(self, site: str, repository: str) -> "tuple[Workplace, GitHubForge] | None":
        if not (source := source_with(site, repository)):
            return None
        workplace = Workplace(source, settings_of(source)[0].repository)
        return workplace, GitHubForge(workplace)

    def search(self, words: str, limit: int) -> list[ThreadFacts]:
        """Each word is quoted, so none is a qualifier that could widen the search."""
        repository, login = self._api.get(RepositoryName, self._path), login_of(self._account)
        quoted = " ".join(f'"{word}"' for word in re.findall(r"[\w.-]+", words[:LONGEST_QUERY]))
        # With some tokens GitHub refuses a search that does not say whether it wants issues or pull requests.
        queries = [f"repo:{repository.full_name} is:{kind} {quoted}" for kind in ("issue", "pull-request") if quoted]
        pages = [self._api.get(SearchResults, "/search/issues", q=q, per_page=str(limit)).items for q in queries]
        found = {each.number: each for pair in zip_longest(*pages) for each in pair if each and each.is_in(repository)}
        return [each.thread(repository, opening=each.message(login)) for each in found.values()][:limit]

    def _open_or_update(self, proposal: Proposal) -> Pull:
        text = {"title": shorten(proposal.title, LONGEST_TITLE), "body": body_of(proposal.body, self._account)}
        if pull := self._find(proposal.branch):
            if text == {"title": pull.title, "body": pull.body}:
                return pull
            return self._api.write(Pull, "PATCH", f"{self._path}/pulls/{pull.number}", **text)
        if proposal.is_retry:  # someone may have closed or merged what an earlier attempt opened
            for pull in self._pulls_from(proposal.branch, "closed"):
                if marker(proposal.body) in pull.body:
                    return pull
        where = {"head": proposal.branch, "base": proposal.base, "draft": proposal.draft}
        try:
            return self._api.write(Pull, "POST", f"{self._path}/pulls", **text, **where)
        except Refused as error:
            if proposal.draft and isinstance(error, DraftRefused):
                return self._open_or_update(replace(proposal, draft=False))
            # One 422 stands for an empty branch, a bad head, and an earlier attempt that has only just got through.
            if pull := self._find(proposal.branch):
                return pull
            raise

    def _find(self, branch: str) -> Pull | None:
        return next(self._pulls_from(branch, "open"), None)

    def _pulls_from(self, branch: str, state: str) -> Iterator[Pull]:
        owner = self._api.repository_name().partition("/")[0]
        pulls = self._api.pages(Pull, f"{self._path}/pulls", head=f"{owner}:{branch}", state=state)
        # A filter that is not understood is silently ignored, and what is found here gets overwritten.
        return (each for each in pulls if (each.head.ref, each.state) == (branch, state))
