"""Opening and updating the agent's own pull requests."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice, takewhile

from sources.github.client.api import Api
from sources.github.client.failures import DraftRefused
from sources.github.forge.shared_text import has_landed, merge_body
from sources.github.payloads.agent_posts import LONGEST_BODY, as_read, body_of, marker, marker_of, split_after_opening
from sources.github.payloads.objects import is_account
from sources.github.payloads.pull_state import Pull
from sources.github.settings import AccountSettings
from superagent.config.causes import Cause
from superagent.config.text import shorten
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Proposal, PullText

LONGEST_TITLE = 250
MOST_SEARCHED = 3_000
CLOCK_MARGIN = timedelta(hours=1)


def propose(api: Api, account: AccountSettings, proposal: Proposal) -> tuple[Pull, PullText]:
    """Returns the pull request, and the agent's part of its text."""
    title, body = _wanted(proposal, account)
    written = PullText(title, as_read(body))
    pull = _find_open(api, proposal.branch) or _open(api, proposal, title, body)
    if pull.state != "open":
        return pull, written
    if proposal.written:
        pull, written = update_text(api, account, pull, proposal)
    if pull.draft and not (proposal.draft or proposal.keeps_draft):
        try:
            api.mutate("markPullRequestReadyForReview", pullRequestId=pull.node_id)
        except (Gone, Refused) as error:
            raise Refused(Cause(f"{pull.html_url} is still a draft, so mark it ready there.", error)) from error
        pull.draft = False
    return pull, written


def update_text(api: Api, account: AccountSettings, pull: Pull, proposal: Proposal) -> tuple[Pull, PullText]:
    written = proposal.written or PullText()
    if written == PullText() or pull.state != "open":  # without `written`, nobody knows which words are the agent's
        return pull, written
    title, body = _wanted(proposal, account)
    return _update(api, pull, _written(pull, written, proposal.attempted), title, body, proposal.record)


def find(api: Api, key: str, since: datetime, *, login: str) -> Pull | None:
    """Returns the agent's latest pull request that has the marker. Anyone can paste a marker."""
    newest = islice(api.pages(Pull, f"{api.path}/pulls", state="all", sort="created", direction="desc"), MOST_SEARCHED)
    recent = takewhile(lambda pull: not pull.created_at or pull.created_at > since - CLOCK_MARGIN, newest)
    return next((pull for pull in recent if marker_of(key) in pull.body and is_account(pull.user, login)), None)


def _wanted(proposal: Proposal, account: AccountSettings) -> tuple[str, str]:
    return shorten(proposal.title, LONGEST_TITLE).strip(), body_of(proposal.body, account)


def _open(api: Api, proposal: Proposal, title: str, body: str) -> Pull:
    if proposal.is_retry:  # someone may have closed or merged what an earlier attempt opened
        known = {key.partition("#")[2] for key in proposal.earlier}
        for pull in _pulls_from(api, proposal.branch, "closed"):
            if marker(proposal.body) in pull.body and str(pull.number) not in known:
                return pull
    where = {"head": proposal.branch, "base": proposal.base, "draft": proposal.draft}
    try:
        return api.write(Pull, "POST", f"{api.path}/pulls", title=title, body=body, **where)
    except Refused as error:
        if proposal.draft and isinstance(error, DraftRefused):
            return _open(api, replace(proposal, draft=False), title, body)
        # One 422 stands for an empty branch, a bad head, and an earlier attempt that has only just got through.
        if found := _find_open(api, proposal.branch):
            return found
        raise


def _written(pull: Pull, written: PullText, attempted: PullText | None) -> PullText:
    """Returns the agent's part of the text, which an attempt whose reply was lost may have changed."""
    if not attempted:
        return written
    is_new = has_landed(written=written.body, attempted=attempted.body, found=as_read(pull.body))
    title = attempted.title if pull.title.strip() == attempted.title else written.title
    return PullText(title, attempted.body if is_new else written.body)


def _update(
    api: Api, pull: Pull, written: PullText, title: str, body: str, record: Callable[[PullText], None]
) -> tuple[Pull, PullText]:
    """Change only what is still as the agent wrote it."""
    changes = {}
    if pull.title.strip() == written.title != title:
        written, changes["title"] = replace(written, title=title), title
    opening, found = split_after_opening(pull.body)
    merged, own = merge_body(written=written.body, found=found, wanted=split_after_opening(body)[1])
    if len(opening + merged) <= LONGEST_BODY:
        written = replace(written, body=as_read(own))
        if as_read(merged) != as_read(found):
            changes["body"] = opening + merged
    if changes:
        record(written)
        pull = api.write(Pull, "PATCH", f"{api.path}/pulls/{pull.number}", **changes)
    return pull, written


def _find_open(api: Api, branch: str) -> Pull | None:
    return next(_pulls_from(api, branch, "open"), None)


def _pulls_from(api: Api, branch: str, state: str) -> Iterator[Pull]:
    owner = api.repository_name().partition("/")[0]
    pulls = api.pages(Pull, f"{api.path}/pulls", head=f"{owner}:{branch}", state=state)
    # A filter that is not understood is silently ignored, and what is found here gets changed.
    return (each for each in pulls if (each.head.ref, each.state) == (branch, state))
