"""These configure the ACP agents that the tests run: the scripted agent and DeepSeek Harness."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from executor.tools.catalogue import HOSTS_TOOLS

DSH_ENVIRONMENT = Path(sys.prefix, "dsh")
DSH = 'execution = { executor = "acp", acp_preset = "dsh" }'


def running(*command, table="execution"):
    return f'[{table}]\nexecutor = "acp"\nacp_command = {json.dumps(command)}'


def scripted_agent(*options, table="execution"):
    """Its source is part of the command, so it needs none of the `read_only_paths`, which tests set for themselves."""
    source = Path(__file__).with_name("scripted_agent.py").read_text()
    return running(str(Path(sys.executable).resolve()), "-I", "-S", "-c", source, *options, table=table)


def in_dsh_words(script):
    """A script for the built-in worker, with the tools named as DeepSeek Harness names them."""

    def translated(call):
        if call.name == "shell":
            return replace(call, name="bash", arguments={**call.arguments, "description": "Run a command"})
        return replace(call, name=f"mcp__superagent__{call.name}") if call.name in HOSTS_TOOLS else call

    def answer(call):
        reply = script(call)
        return replace(reply, tool_calls=tuple(map(translated, reply.tool_calls)))

    return answer
