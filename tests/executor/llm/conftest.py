import pytest
from pydantic_ai import ModelRequest

from executor.llm.metered_calls import open_llm
from executor.llm.prompt import Prompt
from executor.llm.reservations import Payer
from superagent.core.tickets.spend_caps import Share
from superagent.work.lease import RowlessLease


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr("executor.llm.retry.RETRY_SECONDS", (0, 0, 0))


@pytest.fixture
def llm(db):
    with open_llm("worker", RowlessLease("test"), Payer(Share.ALL)) as llm:
        yield llm


@pytest.fixture
def ask(llm):
    """Put one text to the worker's model."""
    return lambda text="Hello": llm.ask(Prompt("Be brief.", [ModelRequest.user_text_prompt(text)]), timeout_seconds=30)
