"""The exception with which the core refuses a request."""


class Declined(Exception):
    """The core will not do what a worker or an operator asked, and changed nothing. The message says why."""

    def __init__(self, message: str, *, for_programs: str = "") -> None:
        """`for_programs` is what the API says instead, where that names a state by its code."""
        super().__init__(message)
        self.for_programs = for_programs or str(message)
