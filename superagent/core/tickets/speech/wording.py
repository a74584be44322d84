"""Every sentence of its own that the host posts in a Thread or a pull request. They are always in English.

An error from a Source's service is posted as that Source kind worded it. The marked sentences are also stored in
Reports, which the panel shows in its reader's language.
"""

from collections.abc import Sequence
from enum import StrEnum

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _
from superagent.core.ports.assessor import Chore
from superagent.core.ports.events import Actor
from superagent.core.tickets.stage import Status

# Notices, for a request that gets no Ticket or has to wait.
CANNOT_START = "I can't start on this: something is wrong on my side. The team's panel shows what it is."
AT_DAILY_CAP = "I can't work on this now: today's spending limit is reached. I will go on when there is room again."
NO_SANDBOX = "I can't start on this yet: my sandbox does not work. I will start as soon as the team has repaired it."
MODEL_OUTAGE = "I can't use my model at the moment. I will go on with this by myself as soon as I can."
ALREADY_WORKING = "I am already working on this: {address}"
STOP_ELSEWHERE = "Nothing runs for this conversation. To stop the work, say so at {address}"
ASK_ELSEWHERE = "I keep that work apart from this conversation. To add to it, say so at {address}"
CANNOT_DO = "I can't {what}. A person has to do that."
CANNOT_DO_THAT = "I can't do that. I can only change code, review it and answer questions."
_CHORES = {
    Chore.LABEL: "change labels",
    Chore.ASSIGN: "assign people",
    Chore.CLOSE: "close or reopen issues and pull requests",
    Chore.MERGE: "merge pull requests",
    Chore.APPROVE: "approve pull requests",
    Chore.RELEASE: "release or deploy",
    Chore.SETTINGS: "change settings",
}
PULL_REQUEST_ENDED = "The pull request was {state}: {url}"

# Reports that the host files in the worker's place.
CRASHED = _("The work crashed three times in a row.")
NO_RESULT = _("The work stopped without a result.")
NO_ANSWER_FROM_MODEL = _("The model gave no answer. Reply here to try again.")
MODEL_REFUSED = _("The model's provider refused the work's next step. The team's panel has its reason.")
CONTEXT_TOO_SMALL = _(
    "The work does not fit the model's context window, even when summarised. The team's panel has more."
)
OUT_OF_ROOM = _(
    "The model reached its output limit of {tokens} tokens before it gave an answer. "
    "The team can set a higher `max_output_tokens`. Reply here to try again."
)
JOBS_KILLED = _("The commands that the work waited for were still running after 30 minutes, and were killed.")
AT_SPENDING_LIMIT = _(
    "The work has spent ${spent:.2f}, and its next step could pass its spending limit of ${limit:g}. "
    "Reply here to allow ${more:g} more."
)
AT_TOKEN_LIMIT = _(
    "The work has used {spent:,} tokens, and its next step could pass its limit of {limit:,} tokens. "
    "Reply here to allow {more:,} more."
)
AT_STEP_LIMIT = _("The work has reached its limit of {limit:,} steps. Reply here to allow {more:,} more.")
AUTO_MERGE_STILL_ON = _("Auto-merge could not be withdrawn, so turn it off at {url}.")
OUT_OF_ROUNDS = _("{party} is still not satisfied after {rounds} rounds.{complaint} Reply here to allow more.")
COMPETITOR = _("Someone else already has an open pull request for this: {url}")
GO_ON_DESPITE_COMPETITOR = _("Should I go on all the same?")
NO_BASE_COMMIT = _("The repository has no commit on `{branch}` to start from. Push one, then reply here.")
AGENT_FAILED = _("The team's coding agent {what}. The panel has the details. Reply here to try again.")
PREPARE_FAILED = _(
    "I could not set the repository up: the team's `prepare` command {how}. Its log is in the panel. "
    "Reply here to try again."
)

# Refusals of a fetch or a push, which block the Ticket.
NO_READ_ACCESS = _("I may not read this repository. Give my token access to its contents.")
NO_PULL_COMMITS = _("The repository does not have this pull request's commits. Reply to try again.")
NO_CHECKOUT = _("The repository could not be checked out: {output}")
DEFAULT_BRANCH = _("The agent never pushes to the default branch.")
COMMITS_LOST = _("The commits are no longer on the work volume.")
PUSH_REFUSED = _(
    "The push was refused: {error}\n\nChange that rule or let the agent's account bypass it, then reply here."
)
NO_WRITE_ACCESS = _(
    "The push was refused: {error}\n\nLet the agent's account write to the repository, then reply here."
)
PULL_REQUEST_REFUSED = _(
    "The commits are on `{branch}`, but its pull request into `{base}` could not be opened or updated. "
    "Open it yourself, or put this right and reply here:"
)
NEEDS_SIGNATURE = _(
    "The repository takes only signed commits. Give the agent's account a `signing_key` that is registered as its "
    "signing key, with a `commit_email` that it has verified, or let it bypass that rule. Then reply here."
)
NEEDS_WORKFLOW_PERMISSION = _(
    "The change touches a workflow file, which the agent's token may not do. A person has to make that change, or "
    "give the agent's account the Workflows permission (a classic token's `workflow` scope) and reply here."
)
WORKFLOWS_DIFFER = _(
    "My commits touch no workflow, but the branch's workflows differ from the default branch's, and the agent's token "
    "may not push such a branch. Give its account the Workflows permission (a classic token's `workflow` scope), or "
    "bring the workflows of `{base}` up to date, and reply here."
)

# A change to a fork's pull request that could not be pushed.
AS_SUGGESTIONS = (
    "I may not push to this fork, so nothing is committed yet. Here is the change, for its author to apply."
)
REST_AS_A_PATCH = "This part cannot be a suggestion. `git apply` takes it:"

# What is wrong with a pull request, whatever its worker says.
RED_CHECKS = "Failing on the latest commit: {names}."
MORE_CHECKS = "and {count} more"
CONFLICTS = "It conflicts with `{base}`."

# The last line of a pull request's body.
REQUESTED_BY = "Requested by @{name} in {url}"
REQUESTED_ELSEWHERE = "Requested by the team, outside this repository."
STARTED_BY_THE_TEAM = "Started by the team, from {url}"
STARTED_UNASKED = "Started unasked, by the team's rules ({rules}), from {url}"

_OPENINGS = {Status.BLOCKED: "I can't go on with this. ", Status.FAILED: "I couldn't finish this. "}


class AgentFault(StrEnum):
    """What an outside agent did, for AGENT_FAILED."""

    NOT_INSTALLED = _("is not installed where I can run it")
    NOT_STARTED = _("could not be started")
    WRONG_MODEL = _("cannot be given the configured model")
    WRONG_VERSION = _("speaks another version of the Agent Client Protocol")
    GARBAGE = _("wrote something that is not the Agent Client Protocol")
    NO_MODEL = _("did not reach the model")
    NO_TOOL_CALL = _("did not call the tool that it was given")
    HUNG = _("hung")
    GAVE_UP = _("gave up with an error")
    EXITED = _("ended in the middle of its work")


class WhySeparate(Code):
    """Why a Ticket may not push to the pull request that it was asked on."""

    ORIGINAL_ENDED = "the original is {state}"
    FROM_A_FORK = "the original comes from a fork, where I cannot push"
    FORK_REFUSED = "the original comes from a fork that refused my push"
    SHARED_BRANCH = "I do not push to a shared or protected branch like `{branch}`"
    NOT_ASKED_TO_PUSH = "nobody asked me to push to the original"


class WhyUnpublished(Code):
    """Why a Ticket's latest commits are not out."""

    NOT_COMMITTED = _("The changes were never committed, so nothing was published.")
    NOT_BUNDLED = _("The commits could not be bundled:")
    BAD_BUNDLE = _("The commits were not pushed:")
    NOT_SIGNED = _("The commits are kept, but could not be signed or put under the agent's name:")
    PUBLISH_FAILED = _("The commits are kept, but could not be published:")
    DOES_NOT_APPLY = _("`{branch}` has changed meanwhile, and my commits conflict with what it holds now.")
    NOT_MINE_TO_REWRITE = _(
        "The branch `{branch}` holds commits that are not from this work, so it is never overwritten."
    )
    BRINGS_BACK = _("A push would bring back the commit {sha}, which someone removed or which may not be copied here.")
    TARGET_CHANGED = _("The place for the commits changed before they could be pushed.")
    NOT_CHECKED_YET = _("The commits are kept, but the host's check of them was interrupted, so they were not pushed.")
    NEW_FAILURE = _("The commits are kept, but were not pushed, because they make {commands} fail.")
    FORKS_COMMITS = _("The pull request comes from a fork, and I change one only when a person asks.")
    NOT_SUGGESTIBLE = _("I may not push to this fork, and {what} cannot be made into suggestions.")
    BELONGS_IN_LFS = _(
        "`.gitattributes` sends `{path}` to Git LFS, to which I cannot upload, so the change was kept but not pushed. "
        "A person has to add that file."
    )
    CARRIES_OTHERS = _("A separate pull request has to carry this one's own commits, which I may not push.")
    TOO_LARGE_TO_SCAN = _("{excess}, so the change was kept but not pushed.")
    HOLDS_A_SECRET = _(
        "{leak}, so the change was kept but not pushed. It has to be made again without that. "
        "If it is harmless test data, a test can generate it, or a person can commit it."
    )
    HOLDS_A_MASK = _(
        "`{path}` has the mask `[redacted]` in place of the value of `{key}`, so the change was kept but not pushed. "
        "It has to be made again, leaving that value as it was, or removing it without writing the mask."
    )
    PROTECTED_PATH = _(
        "The change touches `{path}`, which is protected, so it was kept but not pushed. "
        "A person has to make that change, or take the path out of the Source's `protected_paths`."
    )


def cannot_do(chores: Sequence[Chore]) -> str:
    return CANNOT_DO.format(what=" or ".join(_CHORES[each] for each in chores)) if chores else CANNOT_DO_THAT


def result(status: Status, summary: str, pull_text: str) -> list[str]:
    return [_OPENINGS.get(status, "") + summary, pull_text if status is Status.READY else ""]


def pull_line(pull_url: str, why_separate: str, *, opened_by_agent: bool) -> str:
    if not opened_by_agent:
        return f"I pushed my commits to the pull request's own branch: {pull_url}"
    why = f"I opened a separate pull request, because {why_separate}. " if why_separate else ""
    return f"{why}Ready for review: {pull_url}"


def question(summary: str, pull_url: str, requester: Actor | None, text: str) -> list[str]:
    return [summary, pull_url, f"@{requester.name} {text}" if requester else text]
