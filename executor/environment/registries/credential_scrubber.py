"""Removing a registry's credentials from its responses."""

import re
from collections.abc import Iterable

from executor.environment.registries.registry import Registry
from superagent.config.text import SHORTEST_SECRET

REDACTED = b"[redacted]"
_USER_IN_LINK = re.compile(rb"(?<=/)[^/\s\"'@]{0,256}\[redacted\][^/\s\"'@]{0,256}@")


class Scrubber:
    def __init__(self, registries: Iterable[Registry]) -> None:
        spellings = {each for registry in registries if registry.credentials for each in registry.credentials.spellings}
        self._secrets = sorted((each.encode(errors="replace") for each in spellings if each), key=len, reverse=True)

    def clean(self, content: bytes, *, is_error: bool = False) -> bytes:
        """Returns the content without credentials. A link loses its whole user part, so that it still works.

        A lock file then gets the plain address. A very short password may also be part of a package's name, so outside
        error pages it is removed only where it stands as a link's password.
        """
        before = content
        for secret in self._secrets:
            if is_error or len(secret) >= SHORTEST_SECRET:
                content = content.replace(secret, REDACTED)
            else:
                content = content.replace(b":%b@" % secret, b":%b@" % REDACTED)
        return before if content == before else _USER_IN_LINK.sub(b"", content)
