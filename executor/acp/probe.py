"""The probe of an outside agent: in a sandbox, through the gateway, and with one tool of ours."""

from pydantic_ai import ModelRequest

from executor.acp.agent import HOST_PORTS, open_agent
from executor.acp.failures import AgentFailure
from executor.acp.program.launch import Program
from executor.acp.protocol.mcp_server import McpServer
from executor.llm.metered_calls import open_llm
from executor.llm.reservations import Payer
from executor.sandbox.start import open_scratch
from executor.tools.tool import Result, Tool
from superagent.config.schema import Execution
from superagent.core.tickets.speech.wording import AgentFault
from superagent.core.tickets.spend_caps import Share
from superagent.work.lease import RowlessLease

MOST_STEPS = 5
QUESTION = "This is a test of the connection. Call the tool `confirm` of the MCP server `superagent`, and no other."


class Confirm(Tool):
    """Confirm that you can read this."""

    name = "confirm"


def probe_agent(program: Program, execution: Execution) -> None:
    """Have the agent call one tool. Raises what a turn would raise."""
    lease, tools = (
        RowlessLease("probe"),
        McpServer({Confirm.name: Confirm}, lambda _: Result("Confirmed.", ends_turn=True)),
    )
    with (
        open_scratch(execution.showing(program.shown), lease, host_ports=HOST_PORTS) as sandbox,
        open_llm("worker", lease, Payer(Share.ALL)) as llm,
        open_agent(sandbox, program, llm, lease, tools, lambda _: None) as agent,
    ):
        agent.gateway.most_calls = MOST_STEPS
        agent.open_session()
        agent.prompt([ModelRequest.user_text_prompt(QUESTION)], unless=bool)
        agent.gateway.require_use()
        if not agent.is_over:
            raise AgentFailure(AgentFault.NO_TOOL_CALL, "It must support MCP servers.")
