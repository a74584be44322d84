"""A real bare git repository, untouched by the user's git configuration."""

import os
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path

Files = Mapping[str, str | bytes | None]
"""Contents by path; None deletes the file."""


class GitError(Exception):
    pass


def environment() -> dict[str, str]:
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "LC_ALL": "C",
    }


class BareRepository:
    def __init__(self, path: Path, default_branch: str) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--bare", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a") as config:
            config.write(
                "[http]\nreceivepack = true\n"
                # GitHub refuses pushes to refs/pull and malformed objects.
                "[receive]\nhideRefs = refs/pull\nfsckObjects = true\nautogc = false\n"
                "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
            )

    def git(self, *arguments: str, stdin: bytes = b"") -> str:
        command = ["git", f"--git-dir={self.path}", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment(), check=False)
        if done.returncode:
            raise GitError(f"git {' '.join(arguments)}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="surrogateescape")

    def heads(self) -> dict[str, str]:
        """Returns each branch's commit, in order of name."""
        lines = self.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").split("\n")
        return dict(line.split(" ") for line in lines if line)

    def commits_between(self, base: str, head: str) -> int:
        return int(self.git("rev-list", "--count", f"{base}..{head}"))

    def related(self, base: str, head: str) -> bool:
        try:
            self.git("merge-base", base, head)
        except GitError:
            return False
        return True

    def changes(self, base: str, head: str) -> list[tuple[int, int]]:
        """Returns the lines added and removed in each file that `head` changed since it left `base`."""
        if not self.related(base, head):
            return []
        rows = [line.split("\t") for line in self.git("diff", "--numstat", f"{base}...{head}").splitlines()]
        # A binary file has dashes for counts.
        return [(0, 0) if added == "-" else (int(added), int(removed)) for added, removed, _ in rows]

    def commit(self, branch: str, parent: str | None, files: Files, message: str, identity: str) -> str:
        executables = self._executables(parent) if parent else set()
        stream = f"commit refs/heads/{branch}\nmark :1\ncommitter {identity} {int(time.time())} +0000\n".encode()
        stream += _data(message + "\n")
        if parent:
            stream += f"from {parent}\n".encode()
        for path, content in files.items():
            quoted = '"' + "".join(f"\\{byte:03o}" for byte in path.encode()) + '"'
            if content is None:
                stream += f"D {quoted}\n".encode()
            else:
                stream += f"M {755 if path in executables else 644} inline {quoted}\n".encode() + _data(content)
        return self.git("fast-import", "--quiet", stdin=stream + b"\nget-mark :1\n").strip()

    def merge(self, branch: str, head: str, message: str) -> str:
        """Give the branch a merge commit. A conflict is a GitError."""
        ref = f"refs/heads/{branch}"
        tree = self.git("merge-tree", "--write-tree", ref, head).strip()
        identity = ("-c", "user.name=GitHub", "-c", "user.email=noreply@github.invalid")
        commit = self.git(*identity, "commit-tree", tree, "-p", ref, "-p", head, "-m", message).strip()
        self.git("update-ref", ref, commit)
        return commit

    def _executables(self, commit: str) -> set[str]:
        entries = self.git("ls-tree", "-r", "-z", commit).split("\0")
        return {entry.partition("\t")[2] for entry in entries if entry.startswith("100755")}


def _data(content: str | bytes) -> bytes:
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%s\n" % (len(raw), raw)
