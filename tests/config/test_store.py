import pytest

from superagent.config import store
from tests.support.world import configure


@pytest.mark.parametrize(("seconds", "seen"), [(3600, 2), (0, 5)], ids=["short", "held up"])
def test_steady_block_shares_one_reading_unless_it_is_held_up(db, monkeypatch, seconds, seen):
    monkeypatch.setattr(store, "STEADY_SECONDS", seconds)
    configure("execution.max_workers = 2")
    with store.shared_reading():
        store.replace(store.current().document | {"execution": {"max_workers": 5}})
        assert store.current().execution.max_workers == seen
    assert store.current().execution.max_workers == 5
