"""The worker that the settings choose for a repository: the built-in one, or an outside agent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from executor.acp.program import find_program
from executor.builtin import worker as builtin
from executor.context.task import Task
from superagent.config import store
from superagent.config.schema import RepositorySettings


@dataclass(frozen=True)
class Worker:
    work: Callable[[Task], None]
    host_ports: int = 0  # that its sandbox needs
    shown: Sequence[Path] = ()  # what else its sandbox must show


def worker_for(settings: RepositorySettings) -> Worker:
    """Raises AgentMissing."""
    execution = store.current().execution
    if not (keys := execution.agent_for(settings)):
        return Worker(builtin.work)
    program = find_program.find(keys, execution)
    from executor.acp import agent, worker  # they need the extra, which `find` has looked for

    return Worker(partial(worker.work, program=program), agent.HOST_PORTS, program.shown)
