"""The Forge of one GitHub repository, which it reaches through the account of that repository's Source."""

import re
from datetime import datetime
from itertools import zip_longest

from sources.github.client.agent_login import known_login, login_of
from sources.github.client.api import Api
from sources.github.client.token_permissions import TokenUse
from sources.github.connect import look_up_login, noreply_address
from sources.github.forge import auto_merge, others_pull_requests, own_pull_requests, past_requests
from sources.github.forge.backtest_history import PastIssue, read_history
from sources.github.forge.checks import GitHubChecks
from sources.github.forge.review_sender import GitHubReviewSender
from sources.github.payloads.objects import GitRepository, RepositoryName, SearchResults
from sources.github.payloads.pull_state import Pull, pull_path
from sources.github.payloads.reviews import PullReview
from sources.github.settings import settings_of, source_with
from superagent.core.ports.events import Actor, ThreadFacts
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import (
    Committer,
    Contribution,
    PastRequest,
    Proposal,
    PullRequestFacts,
    PullText,
    Remote,
    Workplace,
)
from superagent.core.ports.review import Review
from superagent.core.threads.models import Source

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
        is_app = bool(self._account.app_id)
        return Remote(repository.clone_url, "x-access-token", token, repository.default_branch, may_lag=is_app)

    def committer(self) -> Committer:
        login = login_of(self._account)
        return Committer(
            name=self._account.commit_name or (f"{login}[bot]" if self._account.app_id else login),
            email=self._account.commit_email or noreply_address(self._account),
            signing_key=self._account.signing_key.get_secret_value(),
            signs_off=self.settings.sign_off,
        )

    def propose(self, proposal: Proposal) -> tuple[PullRequestFacts, PullText]:
        repository = self._api.get(GitRepository, self._path)
        pull, written = own_pull_requests.propose(self._api, self._account, proposal)
        return pull.facts(repository, login_of(self._account)), written

    def update_text(self, thread_key: str, proposal: Proposal) -> PullText:
        pull = self._api.get(Pull, pull_path(self._path, thread_key))
        return own_pull_requests.update_text(self._api, self._account, pull, proposal)[1]

    def file_url(self, commit: str, path: str) -> str:
        # Unlike the raw host, this address takes the reader's session, which a private repository needs.
        return (
            f"{self._api.get(GitRepository, self._path).clone_url.removesuffix('.git')}/blob/{commit}/{path}?raw=true"
        )

    def find_proposed(self, key: str, since: datetime) -> PullRequestFacts | None:
        login = login_of(self._account)
        pull = own_pull_requests.find(self._api, key, since, login=login)
        return pull.facts(self._api.get(RepositoryName, self._path), login) if pull else None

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

    def review_sender(self, thread_key: str, review: Review) -> GitHubReviewSender:
        return GitHubReviewSender(self._api, self._account, thread_key, review)

    def withdraw_auto_merge(self, thread_key: str) -> None:
        auto_merge.withdraw(self._api, Api.for_merging(self._account), pull_path(self._path, thread_key))

    def contribution(self, thread: ThreadFacts) -> Contribution | None:
        return others_pull_requests.contribution(self._api, self.settings.repository, thread)

    def approvers(self, thread_key: str, sha: str) -> list[Actor]:
        return others_pull_requests.approvers(self._api, thread_key, sha, login=login_of(self._account))

    def competitor(self, thread: ThreadFacts) -> str | None:
        return others_pull_requests.competitor(self._api, thread, login=login_of(self._account))

    def history(self, since: datetime) -> list[PastIssue]:
        return read_history(self._api, self._login_without_connecting(), since)

    def request_behind(self, message: str, before: datetime) -> PastRequest | None:
        return past_requests.request_behind(self._api, message, before, login=self._login_without_connecting)

    def _login_without_connecting(self) -> str:
        """A backtest or a rehearsal needs no server, so the Source may never have connected."""
        login = known_login(Source.objects.get(name=self._account.source), self._account)
        return login or look_up_login(self._account)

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
