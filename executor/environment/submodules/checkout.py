"""Putting submodules into a clone. The sandbox gets a pack of each pinned commit's history, and nothing else."""

import logging
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from executor.git.command import GitError, resolve, write_pack
from executor.sandbox.layout import Layout
from executor.sandbox.session import OperationFailed, Sandbox
from superagent.config.text import last

log = logging.getLogger(__name__)

SECONDS = 900
PACK = "submodule.pack"
# Lists the submodules that the host has put into this clone. Any other is the work of `prepare`, and is left alone.
RECORD = ".git/submodules-from-host"
# A hook that set-up installed would run whatever the commit's author put in the tree.
WITHOUT_HOOKS = 'git() { command git -c core.hooksPath=/dev/null "$@"; }'

# Removes submodules that the host put there for another commit and cannot give for this one, inner ones first. They
# would show as a change.
REMOVE_OTHERS = rf"""
touch {RECORD}
printf '%s\0' "$@" | sort -z | comm -z -13 - <(sort -zu {RECORD}) | sort -zr | while IFS= read -rd '' path; do
    parent=$(git -C "$(dirname "./$path")" rev-parse --show-toplevel) || continue
    [ -f "$path/.git" ] && rm -rf -- "$(git -C "$path" rev-parse --absolute-git-dir)"
    [ -e "$path/.git" ] || continue
    rm -rf -- "$path"
    git --literal-pathspecs -C "$parent" checkout --quiet -- "$PWD/$path"
    git --literal-pathspecs -C "$parent" submodule --quiet deinit --force -- "$PWD/$path"
done
printf '%s\0' "$@" | sort -z | comm -z -12 - <(sort -zu {RECORD}) | sort -z -o {RECORD}
"""
# Prints "head NUMBER COMMIT" for each given submodule that is checked out with its whole history.
HEADS = """
number=0
for path; do
    [ -e "$path/.git" ] && [ "$(git -C "$path" rev-parse --is-shallow-repository)" = false ] &&
        echo "head $number $(git -C "$path" rev-parse --quiet --verify HEAD)"
    number=$((number + 1))
done
"""
CHECK_OUT = r"""
set -e
parent=$1 path=$2 commit=$3 address=$4 pack=$5 record=$PWD/$6
cd "./$parent"
[ -e .git ]
export GIT_LITERAL_PATHSPECS=1
if [ ! -e "$path/.git" ]; then
    printf '%s\0' "$parent$path" >> "$record"
    git init --quiet --template= "./$path"
    git -C "./$path" remote add origin "$address"
    is_new=true
fi
[ -z "$pack" ] || git -C "./$path" index-pack --stdin < "$pack" > /dev/null
git -C "./$path" checkout --quiet --force --detach "$commit"
[ -n "$is_new" ] || exit 0
# The sandbox cannot reach a submodule's own server, so a fetch that went on to there would fail.
git config fetch.recurseSubmodules false
key=$(git config -f .gitmodules --name-only --fixed-value --get-regexp '^submodule[.].*[.]path$' "$path" | tail -n 1)
[ -n "$key" ] || exit 0
git config "${key%.path}.url" "$address"
git config "${key%.path}.active" true
# What set-up builds in a submodule is no change of the worker's.
git config "${key%.path}.ignore" untracked
git submodule --quiet absorbgitdirs -- "$path"
"""
_HEAD = re.compile(r"^head (\d+) ([0-9a-f]{40,64})$", re.MULTILINE)


@dataclass(frozen=True)
class Submodule:
    parent: str  # the path of the submodule that holds it, with a slash at the end, or "" for the clone itself
    path: str  # in its parent
    commit: str
    address: str
    copy: Path  # the host's repository that has the commit


@dataclass(frozen=True)
class Submodules:
    found: tuple[Submodule, ...] = ()  # each comes before the submodules inside it
    are_declared: bool = False  # whether the default branch has any, so that a clone may have some from another commit

    @property
    def names(self) -> tuple[str, ...]:
        """The sorted addresses of the submodules that may be shown."""
        return tuple(sorted({each.address for each in self.found}))

    def check_out(self, sandbox: Sandbox, host: Layout) -> None:
        """Checks the submodules out in a clone at their commit, before any worker runs. A failure is only logged."""
        if not self.are_declared:
            return
        paths = [each.parent + each.path for each in self.found]
        listing = sandbox.run(_script(REMOVE_OTHERS + HEADS, *paths), timeout_seconds=SECONDS).output
        heads = {int(number): head for number, head in _HEAD.findall(listing)}
        for number, submodule in enumerate(self.found):
            try:
                _check_out(submodule, heads.get(number), sandbox, host)
            except (GitError, OperationFailed) as error:
                log.warning("The submodule %r could not be checked out: %s", paths[number], error)
            finally:
                (host.exchange / PACK).unlink(missing_ok=True)


def _check_out(submodule: Submodule, head: str | None, sandbox: Sandbox, host: Layout) -> None:
    pack = ""
    if head != submodule.commit:
        in_clone = head if head and resolve(submodule.copy, head) else None
        write_pack(submodule.copy, submodule.commit, host.exchange / PACK, without=in_clone)
        pack = str(sandbox.layout.exchange / PACK)
    script = _script(CHECK_OUT, submodule.parent, submodule.path, submodule.commit, submodule.address, pack, RECORD)
    if (done := sandbox.run(script, timeout_seconds=SECONDS)).code != 0:
        raise OperationFailed(last(done.output, 500).strip())


def _script(body: str, *arguments: str) -> str:
    return f"set -- {shlex.join(arguments)}\n{WITHOUT_HOOKS}\n{body}"
