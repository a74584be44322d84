"""The codes of the Causes that the executor stores."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class ExecutorCause(Code):
    """Why a model or the sandbox could not be used."""

    NO_MODEL = _("No model is configured. Add [models.default], or set SUPERAGENT_MODEL.")
    MODEL_LATE = _("The model did not answer within {seconds} s.")
    MODEL_REFUSED = _("The model's provider answered {status}: {body}")
    MODEL_FAILED = _("The call to the model failed:")
    CONTEXT_FULL = _("The conversation does not fit the model's context:")  # only in what is stored
    CONTEXT_TOO_SMALL = _("The request does not fit the model's context.")
    ENLARGE_THE_CONTEXT = _("Give the model a larger context, or choose another.")
    CUT_IN_SILENCE = _(
        "The server cuts a prompt to {tokens} tokens without saying so. "
        "For Ollama, set OLLAMA_CONTEXT_LENGTH to 32768 or more where it runs, restart it, and test the model again."
    )
    MODEL_AT_LIMIT = _("The model is at a limit of its own.")
    RAISE_THE_LIMIT = _("Raise max_output_tokens if that is the limit, or choose another model.")
    OUT_OF_ROOM = _("It used all of the {tokens} tokens that an answer may have, and had not finished.")
    FAILED_ON_REQUEST = _("The model's provider fails on this request, though it answers others.")
    TRY_IT_AGAIN = _("Try it again. If the model is only slow, give its calls more time.")
    REQUEST_REFUSED = _("The model's provider will not take this request.")
    CHANGE_THE_REQUEST = _("Change the request, or choose another model.")
    FILTERED = _("Its content filter withheld the answer.")
    NO_TOOL_CALLED = _("It answered without calling a tool, and the agent needs a model that can.")
    NO_ROOM_TODAY = _("Today's spending limit leaves no room for a call.")
    NO_SANDBOX = _("The sandbox cannot start:")


class ModelTestCause(Code):
    """What the test of a model found."""

    CHECK_THE_MODEL = _("Check its name, address and key.")  # only in what is stored
    MODEL_WORKS = _("{name} answered, and called a tool.")
    FIRST_STEP = _("{name} failed a first, short request.")
    EVAL_STEP = _("{name} failed an Eval.")
    TOOLS_STEP = _("{name} failed with a worker's tools.")
    FOLLOW_UP_STEP = _("{name} failed with a message after a tool's result.")
    LONG_STEP = _("{name} failed with a long prompt.")
    PRICED = _("{name}: its price per million tokens is ${input} for input, ${cached} cached and ${output} for output.")
    UNPRICED = _(
        "{name}: its price is not known, so no cap on money holds for it. Set input_usd_per_mtok and "
        "output_usd_per_mtok, to 0 if it is free."
    )
    CONTEXT_KNOWN = _("{name}: work uses a context of {tokens} tokens. It took a prompt of {taken}.")
    CONTEXT_ASSUMED = _(
        "{name}: its context is assumed to be {tokens} tokens, until it states another. It took a prompt of {taken}."
    )
    CONTEXT_SMALL = _("That is little for a worker, which will summarise often. Give it 32,000 or more.")
    CACHE_HITS = _("{name}: its cache hits, with {cached} of a prompt's {taken} tokens.")
    CACHE_MISSES = _("{name}: it reported no cache hit, so each step may cost its whole history.")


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
