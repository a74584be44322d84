"""Counts the git commands that the host runs in its own repositories, with those that git starts for them."""

import os
import re
import shutil
from collections import Counter


class GitTrace:
    """From now on, traces each command in a repository below `root`."""

    def __init__(self, root, monkeypatch):
        (directory := root.parent / f"{root.name}-trace").mkdir()
        self._log, wrapper = directory / "log", directory / "git"
        self._log.touch()
        tracing = f'case "$1" in "--git-dir={root}/"*) export GIT_TRACE="{self._log}";; esac'
        wrapper.write_text(f'#!/bin/sh\n{tracing}\nexec {shutil.which("git")} "$@"\n')
        wrapper.chmod(0o755)
        monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")

    @property
    def commands(self):
        return Counter(re.findall(r"trace: built-in: git (\S+)", self._log.read_text(errors="replace")))
