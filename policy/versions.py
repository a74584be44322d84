"""Reading and saving versions of the Policy."""

from policy.models import Pin, PolicyVersion
from policy.schema import Policy


def latest() -> PolicyVersion | None:
    return PolicyVersion.objects.order_by("number").last()


def current() -> PolicyVersion:
    """Returns the version in force. One exists as soon as a Source does, because both are stored together."""
    return PolicyVersion.objects.latest("number")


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
