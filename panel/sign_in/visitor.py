"""What a provider says of the person who has just signed in there."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Visitor:
    subject: str  # the provider's stable id
    nickname: str  # names a new account, and grants nothing
    verified_name: str = ""  # their login or verified address, in lower case
    groups: frozenset[str] = frozenset()
    organizations: Mapping[str, str] = field(default_factory=dict)  # the ids of those that their groups belong to
    has_hidden_groups: bool = False  # the provider would not say whether they are in some group
