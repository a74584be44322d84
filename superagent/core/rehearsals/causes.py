"""The codes of the Causes that rehearsals store."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class Activity(Code):
    """What a running rehearsal is doing."""

    READING_HISTORY = _("Reading the repository's history.")
    PROVING_FIX = _("Setting up and proving the fix “{title}”.")
    WORKER_AT_WORK = _("The worker is at work on “{title}”.")
    JUDGING_CASE = _("Running the fix's tests on the worker's commit for “{title}”.")
    REHEARSAL_PAUSED = _("Work is paused. The rehearsal goes on when it is resumed.")
    REHEARSAL_WAITS = _("It waits, and then tries again.")


class PassedOver(Code):
    """Why commits became no case. Each counts them."""

    WITHOUT_PARENT = _("Commits with no earlier one to start from: {count}.")
    WITHOUT_TESTS = _("Commits that change no test: {count}.")
    WITHOUT_CODE = _("Commits that change tests but no code: {count}.")
    TOO_LARGE_FOR_A_FIX = _("Commits that change more than {lines} lines of code or {files} files: {count}.")
    SAYS_IT_IS_NO_FIX = _("Commits whose title names other work, such as a feature or a refactoring: {count}.")
    WITHOUT_PROOF = _("Commits that change code and tests, but that the host could not prove: {count}.")


class RehearsalCause(Code):
    """Why a rehearsal ended early."""

    NO_USABLE_FIX = _("The repository has no usable fix, so no model was called.")
    SHALLOW_HISTORY = _("This clone is shallow. Get the rest of its history with: git fetch --unshallow")
    LATEST_UNPROVEN = _("The latest is “{title}”:")
    WORKER_CHANGED = _("The model, the Executor or the prompts changed, and one rehearsal measures only one of each.")
    NEEDS_SANDBOX = _("Without a sandbox a worker could read the real fixes. Set execution.sandbox to bubblewrap.")
    REPOSITORY_IS_SHOWN = _(
        "Every sandbox shows {folder}, so a worker could read the real fixes there. Rehearse on a clone elsewhere."
    )
    UNREADABLE_HISTORY = _("The repository's history could not be read:")
    HISTORY_REWRITTEN = _("The repository no longer has the commits that this rehearsal began with.")
    WORKER_NOT_STARTED = _("The worker took no step:")
    REHEARSAL_CRASHED = _("The executor died three times during this rehearsal.")


class Verdict(Code):
    """Why a commit is no case, why a case is not resolved, and how its worker's run ended."""

    NO_TEST_COMMAND = _("No command was found that runs its tests.")
    SET_UP_IN_PART = _("Its set-up had failed in part.")
    NO_COMMIT_MADE = _("The worker made no commit.")
    ONLY_TESTS_CHANGED = _("The worker changed only tests or their configuration, which does not count.")
    FIXS_TESTS_FAIL = _("The fix's tests fail on the worker's commit.")
    TESTS_LEFT_OUT = _("Only {passed} of the fix's {needed} tests ran and passed on the worker's commit.")
    REAL_FIX_FAILS_NOW = _("The real fix no longer passes its tests here, so this case does not count.")
    WORKER_ASKED = _("The worker asked a question, which nobody answers in a rehearsal.")
    WORKER_FELL_SILENT = _("The worker stopped without a Report.")
    PROVIDER_FAILED = _("A call of the model failed:")
    CUT_SHORT_BY_PROVIDER = _("The model's provider cut the work short, so this case does not count.")
    SANDBOX_KEPT_DYING = _("The worker's sandbox died three times.")
    WORKER_AT_CAP = _("The worker reached the cap execution.{setting}.")
