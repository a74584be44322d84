"""Allowing the sender of a message that the gate refused."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from policy import versions
from policy.models import Pin
from policy.schema import Policy, handle
from superagent.config import store
from superagent.core.declined import Declined
from superagent.core.threads.models import Trigger
from superagent.ops.configuration import config_change
from superagent.ops.configuration.config_file import BadConfiguration


@transaction.atomic
def allow(trigger_id: int, *, by: str) -> None:
    """List the account that wrote the Trigger, whoever has its name today. No work starts; a repeat changes nothing."""
    trigger = Trigger.objects.select_related("source").get(id=trigger_id)
    source = trigger.source
    store.lock()
    policy = versions.current().policy
    if source.standing_of(trigger.actor, policy).is_listed:
        return
    if not trigger.actor_id:
        raise Declined(_("This message has no sender whose account could be allowed."))
    entry = _entry(trigger)
    pin, _created = Pin.objects.get_or_create(source=source.name, handle=entry, defaults={"actor_id": trigger.actor_id})
    if pin.actor_id != trigger.actor_id:
        raise Declined(_("The list has %(name)s for another account. Remove that entry first.") % {"name": entry})
    key = "bots" if trigger.actor_is_bot else "allowed"
    entries = [*getattr(policy.of(source.name), key), entry]
    try:
        config_change.apply({"policy": {"sources": {source.name: {key: entries}}}}, author=by)
    except BadConfiguration as error:
        raise Declined(str(error)) from error


def unlisted(triggers: Sequence[Trigger], policy: Policy) -> set[int]:
    """Returns the ids of the Triggers whose sender `allow` would list. Unlike `Source.standing_of`, it pins nobody."""
    theirs = Q(actor_id__in=[each.actor_id for each in triggers]) | Q(handle__in=[_entry(each) for each in triggers])
    pins = list(Pin.objects.filter(theirs))

    def is_listed(trigger: Trigger) -> bool:
        lists = policy.of(trigger.source_id)
        pinned = {pin.handle: pin.actor_id for pin in pins if pin.source == trigger.source_id}
        names = {name for name, id in ({_entry(trigger): trigger.actor_id} | pinned).items() if id == trigger.actor_id}
        is_allowed = bool(names.intersection(lists.allowed)) or trigger.actor_id in lists.synced
        return bool(names.intersection(lists.bots)) or (is_allowed and not trigger.actor_is_bot)

    return {each.id for each in triggers if each.actor_id and not (each.source.port.lists_everyone or is_listed(each))}


def _entry(trigger: Trigger) -> str:
    """Returns the sender as a list names them: by id in a chat, where anyone can take any name, and else by name."""
    return handle(trigger.actor_id if trigger.source.port.is_chat else trigger.actor_name)
