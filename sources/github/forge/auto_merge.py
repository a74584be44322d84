"""Reviews as the merge rule needs them, and auto-merge. The agent's account reads; only the second account merges."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, AliasPath, BaseModel, Field

from sources.github.client.api import Api
from sources.github.client.failures import NoAutoMerge, NothingToWaitFor, NotMergeableYet, QueueRequired
from sources.github.payloads.objects import User, actor_of, is_account
from sources.github.payloads.pull_state import Pull, pull_path
from superagent.config.text import Text
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.ports.merger import Requirements, ReviewerVerdict

# Unlike REST, this shows a branch's protection to an account that is no administrator. Rulesets are not in it.
REQUIREMENTS = """
query Requirements($id: ID!) {
  node(id: $id) {
    ... on PullRequest {
      reviewDecision
      baseRef { refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews } }
    }
  }
}
"""
QUEUE_ENTRY = "query QueueEntry($id: ID!) { node(id: $id) { ... on PullRequest { mergeQueueEntry { id } } } }"
UNKNOWN = "unknown"


class _Review(BaseModel):
    user: User | None = None
    state: Annotated[Text, AfterValidator(str.upper)] = ""
    commit_id: Text = ""


class _Permission(BaseModel):
    permission: Text = ""


class _Protection(BaseModel):
    approvals: int | None = Field(None, alias="requiredApprovingReviewCount")
    code_owners: bool = Field(False, alias="requiresCodeOwnerReviews")


class _Decision(BaseModel):
    decision: str | None = Field(UNKNOWN, validation_alias=AliasPath("node", "reviewDecision"))
    protection: _Protection | None = Field(None, validation_alias=AliasPath("node", "baseRef", "refUpdateRule"))


class _Rule(BaseModel):
    approvals: int = Field(0, validation_alias=AliasPath("parameters", "required_approving_review_count"))
    code_owners: bool = Field(False, validation_alias=AliasPath("parameters", "require_code_owner_review"))
    teams: list[object] = Field([], validation_alias=AliasPath("parameters", "required_reviewers"))


class _QueueEntry(BaseModel):
    entry: object = Field(None, validation_alias=AliasPath("node", "mergeQueueEntry"))


class _Mergeability(BaseModel):
    mergeable_state: Text = ""


class _Methods(BaseModel):
    allow_auto_merge: bool | None = None
    allow_squash_merge: bool = True
    allow_merge_commit: bool = True

    @property
    def preferred(self) -> str:
        return "squash" if self.allow_squash_merge else "merge" if self.allow_merge_commit else "rebase"


@dataclass(frozen=True)
class GitHubMerger:
    api: Api
    second: Api
    login: str  # the agent's login

    def verdicts(self, thread_key: str) -> list[ReviewerVerdict]:
        reviews = self.api.pages(_Review, f"{pull_path(self.api.path, thread_key)}/reviews")
        # A review that only comments leaves its author's verdict standing.
        deciding = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
        latest = {actor_of(each.user).id: each for each in reviews if each.state in deciding}
        return [self._verdict(each) for each in latest.values() if each.state != "DISMISSED"]

    def requirements(self, thread_key: str) -> Requirements:
        pull = self.api.get(Pull, pull_path(self.api.path, thread_key))
        try:
            found = self.second.graphql(_Decision, REQUIREMENTS, id=pull.node_id)
        except (Gone, Refused):
            found = _Decision.model_validate({})
        protection = found.protection or _Protection.model_validate({})
        try:
            rules = list(self.api.pages(_Rule, f"{self.api.path}/rules/branches/{quote(pull.base.ref)}"))
        except (Gone, Refused):  # older servers, and some plans, have no rulesets
            rules = []
        named = protection.code_owners or any(each.code_owners or each.teams for each in rules)
        return Requirements(
            approvals=max([protection.approvals or 0, *(each.approvals for each in rules)]),
            # GitHub also enforces rules that it hides. No approval may then be stale, so GitHub counts no stale one.
            of_named_people=named or found.decision == UNKNOWN,
            met=found.decision in {None, "APPROVED", UNKNOWN},
        )

    def enable(self, thread_key: str, sha: str) -> bool:
        pull = self.api.get(Pull, pull_path(self.api.path, thread_key))
        if pull.auto_merge or pull.state != "open" or _is_queued(self.second, pull):
            return True
        methods = self.second.get(_Methods, self.api.path)
        fields = {"pullRequestId": pull.node_id, "expectedHeadOid": sha, "mergeMethod": methods.preferred.upper()}
        try:
            self.second.mutate("enablePullRequestAutoMerge", **fields)
        except NothingToWaitFor:
            self.merge(thread_key, sha)
        except NotMergeableYet:
            pass
        except Refused as error:
            if isinstance(error, NoAutoMerge) or methods.allow_auto_merge is False:
                return False
            raise
        return True

    def is_mergeable(self, thread_key: str) -> bool:
        state = self.api.get(_Mergeability, pull_path(self.api.path, thread_key)).mergeable_state
        return state in {"clean", "has_hooks", ""}  # a server that does not say still judges the merge

    def merge(self, thread_key: str, sha: str) -> None:
        path, method = pull_path(self.api.path, thread_key), self.second.get(_Methods, self.api.path).preferred
        with suppress(NotMergeableYet):
            try:
                self.second.tell("PUT", f"{path}/merge", sha=sha, merge_method=method)
            except QueueRequired:
                node = self.api.get(Pull, path).node_id
                self.second.mutate("enqueuePullRequest", pullRequestId=node, expectedHeadOid=sha)

    def is_queued(self, thread_key: str) -> bool:
        return _is_queued(self.second, self.api.get(Pull, pull_path(self.api.path, thread_key)))

    def _verdict(self, review: _Review) -> ReviewerVerdict:
        reviewer = actor_of(review.user)
        if is_account(review.user, self.login) or self._is_second(reviewer.id):
            reviewer = reviewer.model_copy(update={"is_agent": True})
        return ReviewerVerdict(reviewer, review.state == "APPROVED", review.commit_id, self._can_write(reviewer.name))

    def _is_second(self, reviewer: str) -> bool:
        user = self.second.find(User, "/user")  # an App's token has no user, and its approval is a bot's
        return user is not None and reviewer == str(user.id)

    def _can_write(self, login: str) -> bool:
        found = self.api.find(_Permission, f"{self.api.path}/collaborators/{quote(login)}/permission")
        return found is not None and found.permission in {"write", "admin"}


def withdraw(api: Api, second: Api | None, path: str) -> None:
    """Turns auto-merge off and leaves the merge queue. Without a `merge_token`, the agent's own account does so."""
    pull, account = api.get(Pull, path), second or api
    if pull.state != "open":
        return
    try:
        account.mutate("disablePullRequestAutoMerge", pullRequestId=pull.node_id)
    except OutsideError:
        # GitHub also answers with an error if auto-merge was off already.
        if api.get(Pull, path).auto_merge:
            raise
    # The queue comes second, because auto-merge can put the pull request there until it is off.
    if _is_queued(account, pull):
        try:
            account.mutate("dequeuePullRequest", id=pull.node_id)
        except OutsideError:
            if _is_queued(account, pull):
                raise


def _is_queued(api: Api, pull: Pull) -> bool:
    with suppress(Gone, Refused):  # older servers have no merge queues
        return bool(api.graphql(_QueueEntry, QUEUE_ENTRY, id=pull.node_id).entry)
    return False
