"""A `Clone` is a real git clone whose commits go to the host's push guard, without a worker."""

import subprocess

from executor.git import bundle, push_guard
from executor.git.command import git
from superagent.demo.standins.github.git.bare import environment
from superagent.work.lease import RowlessLease
from tests.support.executor.credentials import key

CONFIGURED, IN_UPSTREAM = "the-configured-secret", "hunter2-correct-horse"
SECRETS = {CONFIGURED: "github.main.token", IN_UPSTREAM: "sources.widgets.prepare_env.PASSWORD"}
# Keys of one type begin alike.
FIXTURE, OTHER_KEY = (key("OPENSSH PRIVATE KEY", start=b"openssh-key-v1" + bytes(60)) for _ in range(2))


class Clone:
    """Its upstream already holds a key and a configured secret, as test data."""

    def __init__(self, root):
        self.root, self.path, self.mirror, self.kept = root, root / "clone", root / "mirror.git", root / "kept.git"
        self.path.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit({"fixture.py": f"KEY = '''{FIXTURE}'''\nPASSWORD = '{IN_UPSTREAM}'\n"})
        self.git("clone", "--bare", ".", self.mirror)

    def git(self, *arguments):
        identity = ["-c", "user.name=Agent", "-c", "user.email=agent@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=self.path, env=environment(), check=True)

    def commit(self, files, message="Change"):
        for name, content in files.items():
            (self.path / name).write_text(content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)

    def receive(self, file):
        sha = bundle.receive(file, RowlessLease("test"), kept=self.kept, mirror=self.mirror)
        return bundle.ReceivedCommits(self.kept, sha, (git(self.mirror, "rev-parse", "main"),))

    def hand_over(self):
        self.git("bundle", "create", file := self.root / "commits.bundle", "HEAD")
        return self.receive(file)

    def objection(self):
        return push_guard.objection(self.hand_over(), protected_paths=[], secrets=SECRETS)
