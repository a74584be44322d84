"""Which program the settings mean, and whether it can be run at all."""

from importlib.util import find_spec

from executor.acp.failures import AgentMissing
from executor.acp.program import dsh
from executor.acp.program.launch import Launch, Program
from superagent.config.schema import AgentKeys, Execution


def find(keys: AgentKeys, execution: Execution) -> Program:
    if not find_spec("acp"):
        raise AgentMissing("Superagent is installed without its `acp` extra. Install it again as `PATH[acp]`.")
    match keys.acp_preset:
        case "dsh":
            return dsh.find(execution)
        case None:
            return Program(lambda offer, _: Launch(keys.acp_command, offer.variables))
