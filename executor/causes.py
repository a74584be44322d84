"""The codes of the Causes that the executor stores."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class ExecutorCause(Code):
    """Why a model or the sandbox could not be used."""

    NO_MODEL = _("No model is configured. Add [models.default], or set SUPERAGENT_MODEL.")
    MODEL_LATE = _("The model did not answer within {seconds} s.")
    MODEL_REFUSED = _("The model's provider answered {status}: {body}")
    MODEL_FAILED = _("The call to the model failed:")
    CONTEXT_FULL = _("The conversation does not fit the model's context:")
    PROVIDER_DOWN = _("The model's provider is down.")
    NO_TOOL_CALLED = _("It answered without calling a tool, and the agent needs a model that can.")
    NO_ROOM_TODAY = _("Today's spending limit leaves no room for a call.")
    NO_SANDBOX = _("The sandbox cannot start:")


class SetupNote(Code):
    """What set-up has to say about a repository, to the worker and on the Source's page."""

    BROKEN_FILE = _("{file} is broken, so set-up could not use it.")
    TOO_MANY_PROJECTS = _("These directories have a manifest too, but were not set up: {names}.")
    OLDER_PNPM = _("{file} asks for pnpm {wanted}, which needs a newer Node, so pnpm {used} is used.")
    STALE_LOCK = _("{file} is out of date, so set-up may have installed other versions than it names.")
    PIPENV = _("{file} is for Pipenv, which set-up does not use, so its packages were not installed.")
    OTHER_REGISTRY = _("{file} names another registry than this machine's, and uv rewrites it unless given --frozen.")
    OTHER_VERSION = _("{file} asks for {tool} {wanted}, but this machine has {found}.")
    MISSING_TOOL = _("{file} needs {tool}, which is not installed on this machine, so its project was not set up.")
    NOT_INSTALLED = "Nothing was installed in this directory. Install what you need, as the project's files describe."
