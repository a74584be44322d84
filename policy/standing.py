"""Looking senders up in the Policy's lists, by the ids to which the listed names are pinned."""

from policy.gate import Standing
from policy.models import Pin
from policy.schema import Policy, handle
from superagent import plain_sql

_RELATED_PINS = "SELECT handle, actor_id FROM policy_pin WHERE source = %s AND (actor_id = %s OR handle = %s)"


def standing_of(policy: Policy, source: str, *, actor_id: str, name: str, is_bot: bool) -> Standing:
    """Look a sender up by id. A listed name is pinned to the first id that is seen with it."""
    lists = policy.of(source)
    name = handle(name)
    pins: dict[str, str] = dict(plain_sql.rows(_RELATED_PINS, source, actor_id, name))
    if actor_id and name in lists.allowed + lists.bots and name not in pins:
        pins[name] = pin(source, name, actor_id)
    handles = {pinned for pinned, owner in pins.items() if owner == actor_id}
    if handles.intersection(lists.bots):
        return Standing.LISTED_BOT
    if is_bot:
        return Standing.UNLISTED_BOT
    return Standing.LISTED if handles.intersection(lists.allowed) or actor_id in lists.synced else Standing.UNLISTED


def unpinned(policy: Policy, source: str) -> list[str]:
    lists, pinned = policy.of(source), Pin.objects.filter(source=source).values_list("handle", flat=True)
    return sorted({*lists.allowed, *lists.bots} - set(pinned))


def pin(source: str, name: str, actor_id: str) -> str:
    """Pin the name to this id, unless it is pinned already. Returns the id that the name stands for."""
    return Pin.objects.get_or_create(source=source, handle=name, defaults={"actor_id": actor_id})[0].actor_id
