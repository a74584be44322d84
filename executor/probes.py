"""Small, metered probes that show whether the sandbox, its browser or an outside agent can be used."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from executor.acp.failures import AgentFailure
from executor.acp.program import find_program
from executor.causes import ExecutorCause
from executor.environment.toolchains import machine_toolchains
from executor.environment.toolchains.browser import find_browser
from executor.evidence import screens
from executor.evidence.checkouts import CannotRun
from executor.llm.failures import ModelFailure
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.session import SandboxDied
from executor.sandbox.start import open_scratch
from superagent.config import store
from superagent.config.redaction import redact
from superagent.config.schema import AgentKeys
from superagent.config.text import last, one_line
from superagent.core.tickets.spend_caps import DailyCapReached
from superagent.work.lease import RowlessLease

TIMEOUT_SECONDS = 45
OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`


def why_git_fails() -> str:
    """Returns what is wrong with the host's git and the remedy, or "" if it is new enough to move commits."""
    remedy = "Install git {}.{} or newer.".format(*OLDEST_GIT)
    if not (program := shutil.which("git")):
        return f"git is not installed. {remedy}"
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    if (found := re.search(r"(\d+)\.(\d+)\S*", said)) and (int(found[1]), int(found[2])) < OLDEST_GIT:
        return f"git {found[0]} is too old to merge or move commits. {remedy} Ubuntu 22.04 has one in ppa:git-core/ppa."
    return ""


def why_sandbox_fails() -> str:
    """Returns what is wrong with the sandbox, or "" if it starts, runs git and hides the state directory's contents."""
    state = shlex.quote(str(settings.STATE_DIRECTORY))
    command = f'git --version && if [ "$(ls -A {state} 2>/dev/null)" ]; then echo "It sees "{state}; false; fi'
    try:
        with open_scratch(store.current().execution, RowlessLease("probe")) as sandbox:
            done = sandbox.run(command, timeout_seconds=TIMEOUT_SECONDS)
    except (CannotStart, SandboxDied) as error:
        return f"It does not start: {error}"
    return "" if done.code == 0 else f"A command failed in it: {done.output}"


def why_browser_fails(path: Sequence[Path]) -> str:
    """Returns why no screens can be taken for a Source with this `path`, or "" if a browser in a sandbox makes one."""
    toolchains = machine_toolchains.find(path)
    if not (browser := find_browser(toolchains.path)):
        return "There is none."
    try:
        with open_scratch(store.current().execution.showing(toolchains.shown), RowlessLease("probe")) as sandbox:
            screens.capture(sandbox, browser, "about:blank")
    except (CannotStart, SandboxDied):
        return f"{browser} was not tried, as the sandbox does not work."
    except CannotRun as error:
        return f"{browser} made no picture in the sandbox: {one_line(last(error.output, 300), 300)}"
    return ""


def why_agent_fails(keys: AgentKeys) -> str:
    """Returns what is wrong with an outside agent, or "" if it starts, reaches the model and calls a tool."""
    execution = store.current().execution
    try:
        program = find_program.find(keys, execution)
        from executor.acp.probe import probe_agent  # needs the extra, which `find` has looked for

        probe_agent(program, execution)
    except AgentFailure as failure:
        return f"The agent {failure.what}. {failure.detail}"
    except (CannotStart, SandboxDied) as error:
        return f"The sandbox does not work: {error}"
    except ModelFailure as failure:
        return redact(str(failure))
    except DailyCapReached:
        return ExecutorCause.NO_ROOM_TODAY()
    return ""
