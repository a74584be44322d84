"""Whether a lesson's author is allowed now. An admission table that lets anyone ask for work allows nobody here."""

from enum import Enum, auto
from typing import Protocol, cast

from django.conf import settings

from policy import versions
from policy.gate import Standing
from superagent.core.ports.loading import load
from superagent.core.threads import former_members
from superagent.core.threads.models import Trigger


class Operators(Protocol):
    def includes(self, account_id: str) -> bool:
        """Returns whether this account of the panel can act as an operator now."""


class Allowed(Enum):
    YES = auto()
    NO = auto()
    UNKNOWN = auto()  # until a group has been read, or while the Source is switched off


class Authors:
    """The authors of messages under the present Policy. `read_group` names a Source whose group was just read."""

    def __init__(self, *, read_group: str = "") -> None:
        self._policy, self._read_group = versions.current().policy, read_group
        self._known: dict[tuple[str, str], Allowed] = {}

    def of(self, trigger: Trigger) -> Allowed:
        key = trigger.source_id, trigger.actor_id
        if key not in self._known:
            self._known[key] = self._look_up(trigger)
        return self._known[key]

    def _look_up(self, trigger: Trigger) -> Allowed:
        source, lists = trigger.thread.source, self._policy.of(trigger.source_id)
        if source.port.lists_everyone:
            return Allowed.YES if cast(Operators, load(settings.OPERATORS)).includes(trigger.actor_id) else Allowed.NO
        if source.standing_of(trigger.actor, self._policy) is Standing.LISTED:
            return Allowed.YES if source.enabled else Allowed.UNKNOWN
        is_group_unread = lists.sync and not lists.synced and source.name != self._read_group
        return Allowed.UNKNOWN if is_group_unread or former_members.includes(source, trigger.actor_id) else Allowed.NO
