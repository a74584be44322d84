"""Reading and saving versions of the Policy."""

from functools import lru_cache

from policy.models import Pin, PolicyVersion
from policy.schema import Policy
from superagent import plain_sql


def latest() -> PolicyVersion | None:
    return PolicyVersion.objects.order_by("number").last()


def current() -> PolicyVersion:
    """Returns the version in force. One exists as soon as a Source does, because both are stored together."""
    return _load(*plain_sql.rows("SELECT number, created_at FROM policy_policyversion ORDER BY number DESC LIMIT 1")[0])


@lru_cache(maxsize=1)
def _load(number: int, _created_at: object) -> PolicyVersion:
    """After a restore or a rollback a number is used again, so the time is part of the key."""
    return PolicyVersion.objects.get(number=number)


def save(policy: Policy, *, author: str) -> PolicyVersion:
    """Make a new version, unless nothing changed. A name that leaves the lists loses its pin."""
    previous = latest()
    if previous and previous.policy == policy:
        return previous
    for pin in Pin.objects.all():
        lists = policy.of(pin.source)
        if pin.handle not in lists.allowed + lists.bots:
            pin.delete()
    number = previous.number + 1 if previous else 1
    return PolicyVersion.objects.create(number=number, document=policy.model_dump(mode="json"), author=author)
