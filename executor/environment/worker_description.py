"""What a worker is told of its environment. It is the same text for the same directory and settings."""

from collections.abc import Iterator

from executor.environment.sandboxes import Sandboxes
from executor.environment.setup import commands
from executor.setup_plan import CommandResult, Environment, Project
from superagent.config.redaction import redact
from superagent.config.text import first

LONGEST_OUTPUT = 1500
LONGEST_COMMAND = 600
MOST_FAILURES = 5
PACKAGES = {"python": "Python", "npm": "npm", "go": "Go", "cargo": "Cargo", "maven": "Maven"}

INSTALLED = (
    "The host has installed the dependencies, as the default branch had them at {commit}. The environment is active in "
    "every command, with the project's own tools on `PATH`: there is nothing to activate, install or look for."
)
PARTLY_INSTALLED = (
    "The host has installed some of the dependencies, as the default branch had them at {commit}. Those are active in "
    "every command. What is missing is below."
)
PREPARED = "The team's own command has set the repository up, on the default branch at {commit}:\n\n```\n{command}\n```"
NOTHING = "The host found no project here that it could set up, so nothing is installed beyond the toolchains."
DOWNLOADS = (
    "You can download packages ({kinds}) with the usual package managers, which are set up for it. You cannot upload "
    "or publish any."
)
PROXY = (
    "The variables `http_proxy`, `https_proxy` and `no_proxy` are set, in upper case too. Unset them for "
    "tests that expect no proxy."
)
LIMITS = (
    "All your processes together may use {memory:,} MB of memory. Files in `/tmp` and `/dev/shm` count as memory, and "
    "each holds at most {tmp:,} MB. Your files may take {disk:,} MB, or less if the disk is short of space. Over a "
    "limit, an allocation or a write fails, or the host kills the command and tells you why."
)


def describe(environment: Environment, sandboxes: Sandboxes) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in sandboxes.toolchains.versions.items())
    paragraphs = [
        "## Your environment",
        *_what_was_done(environment),
        "\n".join(_about(project, environment) for project in environment.projects),
        *map(_failure, environment.failures[:MOST_FAILURES]),
        "\n".join(f"- {note}" for note in environment.notes),
        f"The machine's toolchains are {versions}. You are not root, and cannot install system packages.",
        _what_publish_does(sandboxes),
        _limits(sandboxes),
        "## Network",
        _network(sandboxes),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _what_was_done(environment: Environment) -> Iterator[str]:
    commit = environment.commit[:12]
    if environment.prepare:
        yield PREPARED.format(commit=commit, command=environment.prepare)
        if environment.path:
            yield f"What it made is active. These come first on `PATH`: {', '.join(environment.path)}."
    elif not any(project.steps for project in environment.projects):
        yield NOTHING
    elif environment.is_partial:
        yield PARTLY_INSTALLED.format(commit=commit)
    else:
        yield INSTALLED.format(commit=commit)


def _about(project: Project, environment: Environment) -> str:
    where = "The root" if project.directory == "." else f"`{project.directory}/` (run its commands there)"
    is_ours = not environment.prepare  # the team's command may have installed elsewhere
    facts = {
        "Tests": project.tests,
        "Linters": project.linters,
        "To add a dependency": (project.add,) if is_ours else (),
        "After a manifest has changed": (project.install,) if is_ours else (),
    }
    told = [f"{what}: {', '.join(f'`{each}`' for each in given)}." for what, given in facts.items() if any(given)]
    return " ".join([f"- {where} uses {project.manager}.", *told, *([] if project.tests else ["No tests were found."])])


def _failure(result: CommandResult) -> str:
    command = first(commands.as_typed(result.directory, result.command), LONGEST_COMMAND)
    return (
        f"This step of set-up {commands.describe_exit(result)}. Make up for it if your work needs it, or else "
        f"say what you could not run.\n\n```\n$ {command}\n{result.output[-LONGEST_OUTPUT:]}\n```"
    )


def _what_publish_does(sandboxes: Sandboxes) -> str:
    given = sandboxes.repository.settings.verify
    named = ", ".join(f"`{first(redact(each), LONGEST_COMMAND)}`" for each in given or ())
    runs = "any tests and linters that are named above" if given is None else named or "no check"
    browser = f"The browser is `{sandboxes.browser}`." if sandboxes.browser else "There is no browser for screens."
    return f"On `publish`, the host runs {runs}. {browser}"


def _limits(sandboxes: Sandboxes) -> str:
    memory, tmp, disk = sandboxes.execution.memory_mb, sandboxes.execution.tmp_mb, sandboxes.execution.disk_mb
    return LIMITS.format(memory=memory, tmp=min(tmp, memory), disk=disk) if sandboxes.is_isolated else ""


def _network(sandboxes: Sandboxes) -> str:
    if not sandboxes.is_isolated:
        return "You have the machine's own network."
    settings = sandboxes.repository.settings
    kinds = dict.fromkeys(PACKAGES[each.ecosystem] for each in sandboxes.registries if settings.downloads)
    hosts = ", ".join(settings.allowed_hosts)
    downloads = DOWNLOADS.format(kinds=", ".join(kinds)) if kinds else "No package registry is open to you."
    others = f"You can reach these hosts: {hosts}. " if hosts else ""
    return f"{downloads} {others}Nothing else can be reached. {PROXY}"
