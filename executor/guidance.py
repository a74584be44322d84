"""What a worker is told of its surroundings. It is read once a turn."""

import shlex

from executor.workspace import Workspace
from superagent.config.redaction import redact
from superagent.config.text import head_and_tail

LONGEST_NOTES = 30_000
READ_SECONDS = 30

# From the mirror: the copy in the clone is the worker's, or a pull request author's, to change. It is often a link.
READ = "echo {name} | git --git-dir={origin} cat-file --batch='%(objecttype)' --follow-symlinks"


def about(workspace: Workspace) -> str:
    hosts = ", ".join(workspace.allowed_hosts)
    network = f"Through a proxy, which is set up, you can reach only: {hosts}." if hosts else "No host is allowed."
    sections = [f"## Network\n\n{network}"]
    if notes := _notes_for_agents(workspace):
        sections.append(f"## The repository's AGENTS.md\n\nFollow it as far as your Mandate allows.\n\n{notes}")
    return "\n\n".join(sections)


def _notes_for_agents(workspace: Workspace) -> str:
    sandbox, name = workspace.sandbox, f"refs/heads/{workspace.default_branch}:AGENTS.md"
    command = READ.format(name=shlex.quote(name), origin=shlex.quote(str(sandbox.layout.origin)))
    kind, _, text = sandbox.run(command, timeout_seconds=READ_SECONDS, cwd=sandbox.layout.origin).output.partition("\n")
    return head_and_tail(redact(text.strip()), LONGEST_NOTES) if kind == "blob" else ""
