"""This runs an installation with one process per role, as under compose or on several machines."""

import subprocess
from contextlib import ExitStack, contextmanager

WORKERS = {"first-worker", "second-worker"}


def with_model(model, name="gpt-test"):
    """The variables that give a process the stand-in as if it were a real model."""
    return {"SUPERAGENT_MODEL": f"openai:{name}", "OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": model.api_key}


@contextmanager
def separate_roles(stack, model):
    """Each process asks for a model that is named after it, so a call shows who made it."""
    roles = {"scheduler": "scheduler", "executor": "executor"} | dict.fromkeys(WORKERS, "worker")
    with ExitStack() as running:
        for name, role in roles.items():
            log = running.enter_context((stack.directory / f"{name}.log").open("wb"))
            variables = stack.environment | with_model(model, name)
            process = running.enter_context(
                subprocess.Popen(stack.command(role), env=variables, stdout=log, stderr=log)
            )
            running.callback(process.terminate)
        running.callback(stack.stop)
        stack.start(server="web")
        yield


def logs(stack):
    return "\n".join(path.read_text() for path in stack.directory.glob("*.log"))
