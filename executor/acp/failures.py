"""The errors that end an outside agent's turn."""

from superagent.core.tickets.speech import wording
from superagent.core.tickets.speech.wording import AgentFault


class AgentFailure(Exception):
    """The message is for the requester. The detail, which holds the agent's own words, is for operators."""

    def __init__(self, what: str, detail: str) -> None:
        super().__init__(wording.AGENT_FAILED.format(what=what))
        self.what, self.detail = what, detail


class AgentMissing(AgentFailure):
    def __init__(self, remedy: str) -> None:
        super().__init__(AgentFault.NOT_INSTALLED, remedy)
