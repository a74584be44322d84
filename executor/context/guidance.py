"""What a worker is told of its surroundings. It is read once a turn."""

from executor.workspace.ready_clone import Workspace


def about(workspace: Workspace) -> str:
    return "\n\n".join(filter(None, [workspace.surroundings, workspace.instructions.for_prompt()]))
