"""Making a clone and checking out its branch, inside the sandbox."""

import json
import shlex
from pathlib import Path

from executor.sandbox.session import Sandbox
from superagent.config.text import last
from superagent.core.ports.failures import Refused
from superagent.core.tickets.speech import wording

SECONDS = 900
MOST_NAMED = 20

# --no-local: a local clone would share the mirror's files through hard links. A layer brings its clone along.
CLONE = """
set -e
if [ -e repo/.git ]
then git -C repo fetch --quiet --prune --force --tags {origin} '+refs/heads/*:refs/remotes/origin/*'
else git clone --quiet --no-local --no-checkout {origin} repo; fi
"""
# --force: what set-up changed in tracked files is no part of the worker's change.
# --refresh: the checkout would write a layer's files again, and what was compiled from them would look out of date.
# The hooks that set-up installed would run whatever the commit's author put in the tree.
SWITCH = """
set -e
git cat-file -e {base} || git fetch --quiet origin {base}
git update-index -q --refresh || true
git -c core.hooksPath=/dev/null checkout --quiet --force -B {branch} {base}
"""
# Prints "KIND PATH" for each empty submodule and Git LFS pointer. `prepare` may have fetched some of them.
ABSENT = rf"""
git ls-files -z --stage | grep -z ^160000 | cut -z -f2- |
    while IFS= read -rd '' path; do [ -e "$path/.git" ] || echo "submodules $path"; done | head -n {MOST_NAMED}
git -c core.quotePath=false grep -lI '^version https://git-lfs' -- ':(attr:filter=lfs)' |
    sed 's/^/lfs_files /' | head -n {MOST_NAMED}
"""
ABSENT_NOTE = (
    "Your clone lacks some of the repository, which you cannot fetch: these submodules are empty directories, and "
    "these Git LFS files are only pointers (at most {most} of each are named). Leave them as they are, and say so if "
    "it keeps you from doing or checking the work.\n{absent}"
)


def clone(sandbox: Sandbox) -> None:
    """Makes the clone, or brings a layer's clone up to date. `switch` then checks its files out."""
    _run(sandbox, CLONE.format(origin=shlex.quote(str(sandbox.layout.origin))), cwd=sandbox.layout.home)


def switch(sandbox: Sandbox, *, branch: str, base: str) -> None:
    """Checks out a new branch at this commit."""
    _run(sandbox, SWITCH.format(branch=shlex.quote(branch), base=shlex.quote(base)))


def fetch(sandbox: Sandbox) -> None:
    """Fetches from the mirror and ignores a failure, since the worker may have changed its clone."""
    sandbox.run("git -C repo fetch --quiet --prune origin", timeout_seconds=SECONDS, cwd=sandbox.layout.home)


def note_on_what_is_absent(sandbox: Sandbox) -> str | None:
    absent: dict[str, list[str]] = {}
    for line in sandbox.run(ABSENT, timeout_seconds=SECONDS).output.splitlines():
        kind, _, path = line.partition(" ")
        if kind in {"submodules", "lfs_files"}:
            absent.setdefault(kind, []).append(path)
    return ABSENT_NOTE.format(most=MOST_NAMED, absent=json.dumps(absent, ensure_ascii=False)) if absent else None


def _run(sandbox: Sandbox, script: str, *, cwd: Path | None = None) -> None:
    done = sandbox.run(script, timeout_seconds=SECONDS, cwd=cwd)
    if done.code != 0:
        raise Refused(wording.NO_CHECKOUT.format(output=last(done.output, 500).strip()))
