"""The exceptions that a Source kind, a Channel or a Forge raises."""


class OutsideError(Exception):
    """A Channel or a Forge failed, in one of four ways. The message is fit to show to an operator."""

    seconds: float | None = None  # how long the service asks callers to wait; only a RetryLater sets it


class RetryLater(OutsideError):
    """Nothing happened, and the same call may work later, after `seconds` if those are given."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class OutcomeUnknown(OutsideError):
    """A write may or may not have happened."""


class Gone(OutsideError):
    """The thing no longer exists, or the agent can no longer see it."""


class Refused(OutsideError):
    """The call will not work until a person changes something."""
