from executor.sandbox.session import Failed
from executor.tools.files import EditFile, ReadFile, WriteFile
from executor.tools.publish import Publish
from executor.tools.shell import Shell
from executor.tools.speak import Acknowledge, Report
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import Workspace
from superagent.config.redaction import redact
from superagent.config.text import head_and_tail, storable

LONGEST_RESULT = 30_000

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (Shell, ReadFile, WriteFile, EditFile, Publish, Acknowledge, Report)
}


def perform(call: Tool, workspace: Workspace) -> Result:
    """Run the call. Its result, or its error, is fit to store and to show to a model."""
    try:
        result = call.run(workspace)
    except (ToolError, Failed) as error:
        result = Result(f"Error: {error}")
    return Result(head_and_tail(redact(storable(result.text)), LONGEST_RESULT), result.ends_turn)
