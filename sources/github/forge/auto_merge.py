"""Reviews as the merge rule needs them, and auto-merge. The agent's account reads; only the second one merges."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, AliasPath, BaseModel, Field

from sources.github.client.api import Api
from sources.github.payloads.objects import User, actor_of, is_account
from sources.github.payloads.pull_state import OwnPull, pull_path
from superagent.config.text import Text
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.ports.merger import Requirements, Verdict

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
UNKNOWN = "unknown"
NOTHING_TO_WAIT_FOR = ("clean status", "has_hooks status")
OPTIONAL_CHECKS_NOT_GREEN = "unstable status"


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


class _Methods(BaseModel):
    allow_squash_merge: bool = True
    allow_merge_commit: bool = True

    @property
    def preferred(self) -> str:
        return "squash" if self.allow_squash_merge else "merge" if self.allow_merge_commit else "rebase"


@dataclass(frozen=True)
class GitHubMerger:
    api: Api
    second: Api
    path: str  # of the repository
    login: str  # the agent's

    def verdicts(self, thread_key: str) -> list[Verdict]:
        reviews = self.api.pages(_Review, f"{pull_path(self.path, thread_key)}/reviews")
        # A review that only comments leaves its author's verdict standing.
        deciding = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
        latest = {actor_of(each.user).id: each for each in reviews if each.state in deciding}
        return [self._verdict(each) for each in latest.values() if each.state != "DISMISSED"]

    def requirements(self, thread_key: str) -> Requirements:
        pull = self.api.get(OwnPull, pull_path(self.path, thread_key))
        try:
            found = self.second.graphql(_Decision, REQUIREMENTS, id=pull.node_id)
        except (Gone, Refused):
            found = _Decision.model_validate({})
        protection = found.protection or _Protection.model_validate({})
        try:
            rules = list(self.api.pages(_Rule, f"{self.path}/rules/branches/{quote(pull.base.ref)}"))
        except (Gone, Refused):  # older servers, and some plans, have no rulesets
            rules = []
        named = protection.code_owners or any(each.code_owners or each.teams for each in rules)
        return Requirements(
            approvals=max([protection.approvals or 0, *(each.approvals for each in rules)]),
            # GitHub enforces what it will not tell. If no approval is stale, none that it counts can be.
            of_named_people=named or found.decision == UNKNOWN,
            met=found.decision in {None, "APPROVED", UNKNOWN},
        )

    def enable(self, thread_key: str, sha: str) -> None:
        path = pull_path(self.path, thread_key)
        pull = self.api.get(OwnPull, path)
        if pull.auto_merge or pull.state != "open":
            return
        method = self.second.get(_Methods, self.path).preferred
        try:
            self.second.mutate(
                "enablePullRequestAutoMerge",
                pullRequestId=pull.node_id,
                expectedHeadOid=sha,
                mergeMethod=method.upper(),
            )
        except Refused as error:
            if any(words in str(error) for words in NOTHING_TO_WAIT_FOR):
                self.second.tell("PUT", f"{path}/merge", sha=sha, merge_method=method)
            elif OPTIONAL_CHECKS_NOT_GREEN not in str(error):  # a change in the checks brings another try
                raise

    def _verdict(self, review: _Review) -> Verdict:
        reviewer = actor_of(review.user)
        if is_account(review.user, self.login) or self._is_second(reviewer.id):
            reviewer = reviewer.model_copy(update={"is_agent": True})
        return Verdict(reviewer, review.state == "APPROVED", review.commit_id, self._can_write(reviewer.name))

    def _is_second(self, reviewer: str) -> bool:
        try:
            return reviewer == str(self.second.get(User, "/user").id)
        except (Gone, Refused):
            return False  # an App's token has no user, and its approval is a bot's

    def _can_write(self, login: str) -> bool:
        try:
            found = self.api.get(_Permission, f"{self.path}/collaborators/{quote(login)}/permission")
        except (Gone, Refused):
            return False
        return found.permission in {"write", "admin"}


def withdraw(api: Api, second: Api | None, path: str) -> None:
    """Without a `merge_token`, which may have been taken away since, the agent's own account does it."""
    pull = api.get(OwnPull, path)
    if pull.state != "open":
        return
    try:
        (second or api).mutate("disablePullRequestAutoMerge", pullRequestId=pull.node_id)
    except OutsideError:
        # It is an error, too, that it was off already.
        if api.get(OwnPull, path).auto_merge:
            raise
