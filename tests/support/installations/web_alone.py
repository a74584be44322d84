"""An installation of which only the web role runs."""

import re
import subprocess


def start_web(stack):
    """Returns the role's address."""
    with stack.log.open("wb") as log:
        command = stack.command("web", "--port=0")
        stack.process = subprocess.Popen(command, env=stack.environment, stdout=log, stderr=log)
    return stack.until("an address", lambda: re.search(r"listening on (\S+)/", stack.log.read_text()))[1]
