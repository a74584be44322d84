"""What the host found when it checked one commit. It is stored as JSON, and no worker writes any of the findings."""

from enum import StrEnum
from typing import Self

from superagent.config.causes import Cause, Code
from superagent.config.fields import gettext_noop as _
from superagent.core.ports.events import Value


class Result(StrEnum):
    """How a command fared, from the best to the worst."""

    PASSED = "passed"
    FLAKY = "flaky"
    FAILED_ON_BASE = "failed_on_base"
    NOT_VERIFIED = "not_verified"
    FAILED = "failed"

    @property
    def severity(self) -> int:
        return list(Result).index(self)


class ProofResult(StrEnum):
    PROVEN = "proven"
    NOT_PROVEN = "not_proven"
    INCONCLUSIVE = "inconclusive"


class Remark(Code):
    """Why a finding is what it is. These are posted, so none holds text of a worker's or an operator's."""

    NO_VERIFY_COMMANDS = _("No test or linter was found or configured, so nothing was run.")
    VERIFY_IS_OFF = _("Verification is turned off for this repository, so nothing was run.")
    HEAD_MOVED = _("Someone else has pushed since the host's run.")
    CHECK_CRASHED = _("The executor kept dying during this run.")
    RAN_OUT_OF_TIME = _("It did not end within {seconds} s.")
    NO_TIME_LEFT = _("The other commands had used up the time.")
    DID_NOT_START = _("The command could not be started.")
    REACHED_A_LIMIT = _("It reached one of the sandbox's limits.")
    RAN_NO_TEST = _("It ran no test.")
    NO_ENVIRONMENT = _("The commit could not be set up in a sandbox.")
    NOT_INSTALLABLE = _("The changed dependencies could not be installed.")
    NO_SINGLE_TESTS = _("It reports no single tests, so a new failure could hide behind the old one.")
    BASE_FAILS_OTHERWISE = _("It fails, and the base fails in a way that cannot be compared with that.")
    STOPPED_EARLY = _("It fails as on the base, but stopped or was cut off before all tests were reported.")
    NEEDS_CHANGED_TESTS = _("The change fails it with the tests and their configuration as the base has them.")
    WITH_THE_BASES_TESTS = _("With the tests and their configuration as the base has them:")
    LOST_INLINE_TESTS = _("The change removes or skips tests in source files, which the host cannot put back.")
    ENVIRONMENT_LACKS = _("It fails on the base too, but part of the set-up or the services had failed.")
    DOES_NOT_LOAD = _("Without the fix its tests do not even load, so this may show only that they use new code.")
    PASSES_ON_BASE = _("It also succeeds without the fix.")
    FAILS_ON_HEAD = _("It fails with the fix.")
    DOES_NOT_REPEAT = _("Its result did not repeat.")
    PASSES_WITH_OTHER_TESTS = _(
        "It succeeds without the fix, given the other changes to tests and their configuration."
    )
    WITHOUT_THE_FIX = _("Without the fix:")
    PROOF_TESTS_GONE = _("The commit no longer has its tests.")
    NO_BROWSER = _("The executor has no browser.")
    PORT_TAKEN = _("Its port was in use before the application was started.")
    SERVER_ENDED = _("The serving command failed.")
    SERVER_SILENT = _("Nothing answered on port {port}.")
    NO_PICTURE = _("The browser made no picture.")


class Verified(Value):
    command: str
    result: Result
    remark: Cause = Cause()
    failing: tuple[str, ...] = ()  # single tests, where the runner names them
    failing_on_base: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    output: str = ""  # the end of a run that did not pass, redacted


class ProofRequest(Value):
    command: str
    tests: tuple[str, ...]


class Proof(Value):
    result: ProofResult
    remark: Cause = Cause()
    output: str = ""  # the end of the run that the result rests on, redacted


class ScreensRequest(Value):
    command: str
    port: int
    pages: tuple[str, ...]


class Screen(Value):
    """One page. `before` and `after` name Screenshots, and `before` is empty if the base could not be captured."""

    page: str
    before: str
    after: str
    status: int = 200  # of the head's answer


class ChangedTest(Value):
    """A file of tests or of their configuration that the change has removed or altered, or new configuration."""

    path: str
    is_removed: bool = False
    lost: tuple[str, ...] = ()  # the tests in it that the head no longer has


class Evidence(Value):
    commit: str
    base: str
    merged: str = ""  # a commit of the target branch that the change has merged into someone's pull request
    verified: tuple[Verified, ...] = ()
    why_nothing_ran: Cause = Cause()
    proof_request: ProofRequest | None = None
    proof: Proof | None = None
    screens_request: ScreensRequest | None = None
    screens: tuple[Screen, ...] = ()
    why_no_screens: Cause = Cause()
    changed_tests: tuple[ChangedTest, ...] = ()
    is_pending: bool = False  # the host has run nothing on this commit, which someone else pushed

    @property
    def new_failures(self) -> list[Verified]:
        return [each for each in self.verified if each.result is Result.FAILED]

    @property
    def worst(self) -> Result | None:
        return max((each.result for each in self.verified), key=lambda result: result.severity, default=None)

    @property
    def has_findings(self) -> bool:
        """Whether it says anything that holds only for this commit's files."""
        return bool(self.verified or self.proof_request or self.screens_request)

    @property
    def allows_merge(self) -> bool:
        is_hidden = any(each.remark.has(Remark.NEEDS_CHANGED_TESTS) for each in self.verified)
        return not (self.new_failures or is_hidden or (self.is_pending and self.verified))

    @property
    def picture_names(self) -> list[str]:
        return sorted({name for each in self.screens for name in (each.before, each.after) if name})

    def unchecked(self, commit: str, remark: Cause) -> Self:
        """Returns what can be said of another commit: the same things are asked of it, and nothing is known."""
        unknown = (Verified(command=each.command, result=Result.NOT_VERIFIED, remark=remark) for each in self.verified)
        findings = {"verified": tuple(unknown), "proof": None, "screens": (), "is_pending": self.has_findings}
        why_no_screens = remark if self.screens_request else self.why_no_screens
        return self.model_copy(update={"commit": commit, "why_no_screens": why_no_screens, **findings})
