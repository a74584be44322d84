"""Storing the screens' files in a repository, in a commit that has no parent and is on no branch."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from executor.git import push
from executor.git.command import create_bare, git_bytes
from superagent.core.ports.forge import Committer, Remote

REF = "refs/superagent/screens/{}"
DATE = "@0 +0000"  # so that the same files always make the same commit


def store(remote: Remote, committer: Committer, files: Mapping[str, bytes]) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        create_bare(repository := Path(scratch))

        def made(*arguments: str, stdin: bytes) -> str:
            config = {"user.name": committer.name, "user.email": committer.email}
            dates = {"GIT_AUTHOR_DATE": DATE, "GIT_COMMITTER_DATE": DATE}
            return git_bytes(repository, *arguments, stdin=stdin, config=config, variables=dates).decode().strip()

        blobs = {name: made("hash-object", "-w", "--stdin", stdin=data) for name, data in files.items()}
        tree = made("mktree", stdin="".join(f"100644 blob {blob}\t{name}\n" for name, blob in blobs.items()).encode())
        sha = made("commit-tree", tree, stdin=b"Screens for a pull request\n")
        push.push_ref(repository, remote, ref=REF.format(sha), sha=sha)
        return sha
