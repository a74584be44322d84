import gc
import weakref

import pytest

from superagent.work import memory_release


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
def garbage(monkeypatch):
    """Makes something that only a collection frees, and returns a weak reference to it."""
    monkeypatch.setattr(memory_release, "QUIET_SECONDS", 0)
    gc.disable()
    yield lambda: weakref.ref(Cycle())
    gc.enable()


def test_memory_is_given_back_once_after_work_and_not_in_its_midst(garbage):
    with memory_release.busy():
        with memory_release.busy():
            first = garbage()
        memory_release.give_memory_back()
        assert first()
    memory_release.give_memory_back()
    assert not first()
    second = garbage()
    memory_release.give_memory_back()
    assert second()
