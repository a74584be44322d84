"""What GitHub refuses in a push, in its own words. Each rule is a part of the repository's `pre-receive` hook."""

import shlex

from superagent.demo.standins.github.repository import Repository

HOOK = """#!/bin/sh
while read -r old new ref; do
    commits=$(git rev-list "$new" --not --branches)
    for rule in hooks/*.rule; do . "./$rule"; done
done
"""
# The rule asks only whether a commit is signed, not by whom. Like GitHub's message, it lists every unsigned commit.
SIGNED = """
unsigned=$(for commit in $commits; do git cat-file commit $commit | sed '/^$/q' | grep -q ^gpgsig || echo $commit; done)
if [ -n "$unsigned" ]; then
    echo "error: GH013: Repository rule violations found for $ref."
    printf '\\n- Commits must have verified signatures.\\n  Found violations:\\n\\n%s\\n' "$unsigned"
    exit 1
fi
"""
# A new branch is compared with the default branch, so it is refused even if it only lags behind.
WORKFLOWS = """
path=$(git log --format= --name-only "$new" --not --branches -- .github/workflows | head -n 1)
case $old in *[!0]*) ;; *) path=$(git diff --name-only HEAD "$new" -- .github/workflows | head -n 1) ;; esac
if [ -n "$path" ]; then
    echo "refusing to allow a GitHub App to create or update workflow \\`$path\\` without \\`workflows\\` permission"
    exit 1
fi
"""
PROTECTED = """
if grep -qxF -- "$ref" {listed}; then
    echo "error: GH006: Protected branch update failed for $ref."
    echo "- Changes must be made through a pull request."
    exit 1
fi
"""


def require_signatures(repository: Repository) -> None:
    _add(repository, "signed", SIGNED)


def deny_workflows(repository: Repository) -> None:
    """Refuse pushes that change a workflow, as GitHub does for a token without the Workflows permission."""
    _add(repository, "workflows", WORKFLOWS)


def protect(repository: Repository, branch: str) -> None:
    with (listed := repository.path / "protected").open("a") as file:
        print(f"refs/heads/{branch}", file=file)
    _add(repository, "protected", PROTECTED.format(listed=shlex.quote(str(listed))))


def is_protected(repository: Repository, branch: str) -> bool:
    listed = repository.path / "protected"
    return listed.exists() and f"refs/heads/{branch}" in listed.read_text().splitlines()


def _add(repository: Repository, name: str, rule: str) -> None:
    (hooks := repository.path / "hooks").mkdir(exist_ok=True)
    (hooks / f"{name}.rule").write_text(rule)
    (hooks / "pre-receive").write_text(HOOK)
    (hooks / "pre-receive").chmod(0o755)
