from sources.github.api import Api
from sources.github.bodies import body_of
from sources.github.identity import login_of
from sources.github.objects import OwnPull, Repository
from sources.github.settings import GitHubSettings, settings_of
from superagent.config.text import shorten
from superagent.core.ports import Committer, Proposal, PullRequestFacts, Refused, Remote, Workplace

LONGEST_TITLE = 250


class GitHubForge:
    """One repository, through the account of the Source that has it."""

    def __init__(self, workplace: Workplace) -> None:
        self._settings, self._account = settings_of(workplace.source)
        if self._settings.repository.lower() != workplace.repository.lower():
            raise Refused(f"The Source {workplace.source} no longer has the repository {workplace.repository}.")
        self._source = workplace.source
        self._api = Api(self._account)
        self._path = f"/repos/{self._settings.repository}"

    @property
    def settings(self) -> GitHubSettings:
        return self._settings

    def remote(self) -> Remote:
        repository = self._api.get(Repository, self._path)
        token = self._account.token.get_secret_value()
        return Remote(repository.clone_url, "x-access-token", token, repository.default_branch)

    def committer(self) -> Committer:
        login = login_of(self._source, self._account)
        return Committer(
            name=self._account.commit_name or login,
            email=self._account.commit_email or f"{login}@users.noreply.github.com",
        )

    def propose(self, proposal: Proposal) -> PullRequestFacts:
        repository = self._api.get(Repository, self._path)
        pull = self._open_or_update(proposal)
        draft = bool(pull.draft)
        if draft and not proposal.draft:
            self._api.mutate("markPullRequestReadyForReview", pullRequestId=pull.node_id)
            draft = False
        return PullRequestFacts(pull.thread(repository), draft)

    def _open_or_update(self, proposal: Proposal) -> OwnPull:
        text = {"title": shorten(proposal.title, LONGEST_TITLE), "body": body_of(proposal.body, self._account)}
        if pull := self._find(proposal.branch):
            return self._api.write(OwnPull, "PATCH", f"{self._path}/pulls/{pull.number}", **text)
        where = {"head": proposal.branch, "base": proposal.base, "draft": proposal.draft}
        try:
            return self._api.write(OwnPull, "POST", f"{self._path}/pulls", **text, **where)
        except Refused:
            # One 422 stands for an empty branch, a bad head, and an earlier attempt that has only just got through.
            if pull := self._find(proposal.branch):
                return pull
            raise

    def _find(self, branch: str) -> OwnPull | None:
        owner = self._settings.repository.partition("/")[0]
        return next(self._api.pages(OwnPull, f"{self._path}/pulls", head=f"{owner}:{branch}", state="open"), None)
