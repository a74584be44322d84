"""The exception with which the core refuses a request."""


class Declined(Exception):
    """The core will not do what a worker or an operator asked, and changed nothing. The message says why."""
