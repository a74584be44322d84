"""A repository: real git data, and the issues and pull requests around it."""

from collections.abc import Sequence
from pathlib import Path

from superagent.demo.standins.exchange import Json
from superagent.demo.standins.github.attachments import Attachment
from superagent.demo.standins.github.ci import Ci
from superagent.demo.standins.github.git.bare import BareRepository, Files
from superagent.demo.standins.github.issues import Issue, Pull
from superagent.demo.standins.github.merging import Protection
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site, User, now
from superagent.demo.standins.github.webhooks import Delivery


class Repository:
    def __init__(self, site: Site, root: Path, full_name: str, default_branch: str, private: bool) -> None:
        self.site = site
        self.id = site.next_id()
        self._take_name(full_name)
        self.default_branch = default_branch
        self.private = private
        self.created_at = self.pushed_at = now()
        self.path = root / str(self.id) / f"{self.name}.git"
        self.bare = BareRepository(self.path, default_branch)
        self.collaborators: dict[User, str] = {}
        """Each collaborator's role: read, triage, write, maintain or admin."""
        self.ci = Ci(self)
        self.protection = Protection()
        self.has_drafts = True
        self.attachments: list[Attachment] = []
        self.workflow_runs: list[Json] = []
        self.issues: list[Issue] = []
        """Issues and pull requests, in order of number."""

    def __repr__(self) -> str:
        return f"<Repository {self.full_name}>"

    @property
    def pulls(self) -> list[Pull]:
        with self.site.lock:
            return [issue for issue in self.issues if isinstance(issue, Pull)]

    def move(self, full_name: str) -> Delivery:
        """Rename or transfer the repository, and return the unsent event. The old name redirects until it is taken."""
        with self.site.lock:
            self.site.former_names[self.full_name.lower()] = self.site.repositories.pop(self.full_name.lower())
            self.site.repositories[full_name.lower()] = self
            former_owner, former_url = self.owner, self.html_url
            self._take_name(full_name)
            for issue in self.issues:
                issue.html_url = issue.html_url.replace(former_url, self.html_url)
                for post in issue.comments:
                    post.html_url = post.html_url.replace(former_url, self.html_url)
            return self.record("repository", "renamed" if self.owner == former_owner else "transferred", self.owner)

    def attach(self, data: bytes) -> str:
        """Upload a file, and return the address to put in a message."""
        self.attachments.append(Attachment(self, data))
        return self.attachments[-1].url

    def read(self, ref: str, path: str) -> str:
        return self.bare.git("cat-file", "blob", f"{ref}:{path}")

    def branches(self) -> list[str]:
        return list(self.bare.heads())

    def head(self, branch: str) -> str:
        return self.bare.heads()[branch]

    def commit(self, branch: str, files: Files, message: str = "Update files", author: User | None = None) -> str:
        """Push one commit as a colleague would; a new branch starts from the default branch."""
        author = author or self.owner
        identity = f"{author.login} <{author.id}+{author.login}@users.noreply.github.com>"
        with self.site.lock:
            heads = self.bare.heads()
            sha = self.bare.commit(branch, heads.get(branch, heads.get(self.default_branch)), files, message, identity)
            self.pushed_at = now()
            deliveries = self.follow_branches(author)
            if any(pull.base == branch for pull in self.pulls):  # other pushes' events are of no use to anyone here
                pushed = {"ref": f"refs/heads/{branch}", "after": sha, "repository": shapes.repository(self)}
                deliveries.append(self.site.webhooks.record("push", pushed))
        self.site.webhooks.send(*deliveries)
        return sha

    def force_push(self, branch: str, sha: str | None) -> None:
        """Move a branch to any commit, or with None delete it, and wait until the events are delivered."""
        with self.site.lock:
            self.bare.git("update-ref", *([f"refs/heads/{branch}", sha] if sha else ["-d", f"refs/heads/{branch}"]))
            deliveries = self.follow_branches(self.owner)
        self.site.webhooks.send(*deliveries)

    def rename_branch(self, old: str, new: str) -> None:
        """Rename a branch without an event. Pull requests into it follow, and those from it close."""
        with self.site.lock:
            self.bare.git("branch", "--move", old, new)
            if self.default_branch == old:
                self.default_branch = new
            for pull in self.pulls:
                if (pull.base, pull.state) == (old, "open"):
                    pull.base = new

    def open_issue(self, user: User, title: str, body: str = "", *, labels: Sequence[str] = ()) -> Issue:
        """Open an issue, and wait until its events are delivered: each label has one of its own, by the author."""
        with self.site.lock:
            issue = Issue(self, user, title, body)
            self.issues.append(issue)
            issue.labels += labels
            for name in labels:
                issue.log_event("labeled", user, label={"name": name, "color": "ededed"})
            issue.delivery = self.record("issues", "opened", user, issue=shapes.issue(issue))
            labelled = [issue.record("labeled", user, label=shapes.label(self, name)) for name in labels]
        self.site.webhooks.send(issue.delivery, *labelled)
        return issue

    def open_pull(
        self, user: User, title: str, body: str = "", *, head: str, base: str | None = None, draft: bool = False
    ) -> Pull:
        """Open a pull request, and wait until the event is delivered."""
        pull = self.add_pull(user, title, body, head=head, base=base or self.default_branch, draft=draft)
        self.site.webhooks.send(pull.delivery)
        return pull

    def add_pull(self, user: User, title: str, body: str, *, head: str, base: str, draft: bool) -> Pull:
        """Open a pull request, leaving the event for the caller to send."""
        with self.site.lock:
            pull = Pull(self, user, title, body, head, base, draft)
            self.issues.append(pull)
            pull.delivery = pull.record("opened", user)
            return pull

    def follow_branches(self, sender: User) -> list[Delivery]:
        """Bring the pull requests up to date with git, leaving the events for the caller to send."""
        with self.site.lock:
            heads = self.bare.heads() if self.pulls else {}
            return [delivery for pull in self.pulls for delivery in pull.follow(heads, sender)]

    def record(self, event: str, action: str, sender: User, **subjects: object) -> Delivery:
        context = {"repository": shapes.repository(self), "sender": shapes.user(self.site, sender)}
        if self.owner.type == "Organization":
            context["organization"] = shapes.organization(self.site, self.owner)
        return self.site.webhooks.record(event, {"action": action, **subjects, **context})

    def _take_name(self, full_name: str) -> None:
        owner, self.name = full_name.split("/")
        self.owner, self.full_name = self.site.account(owner, "Organization"), full_name
        self.url, self.html_url = f"{self.site.url}/repos/{full_name}", f"{self.site.url}/{full_name}"
        self.clone_url = f"{self.html_url}.git"
