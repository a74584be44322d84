class AgentFailure(Exception):
    """The message is for the requester. The detail, which holds the agent's own words, is for operators."""

    def __init__(self, what: str, detail: str) -> None:
        super().__init__(f"The team's coding agent {what}. The panel has the details. Reply here to try again.")
        self.what, self.detail = what, detail


class AgentMissing(AgentFailure):
    def __init__(self, remedy: str) -> None:
        super().__init__("is not installed where I can run it", remedy)
