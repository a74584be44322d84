"""Removing a registry's credentials from its responses."""

import re
from collections.abc import Iterable

from executor.environment.registries.registry import Registry
from superagent.config.secret_patterns import secret_parts

REDACTED = b"[redacted]"
_USER_IN_LINK = re.compile(rb"(?<=/)[^/\s\"'@]{0,256}\[redacted\][^/\s\"'@]{0,256}@")


class Scrubber:
    def __init__(self, registries: Iterable[Registry]) -> None:
        logins = [registry.credentials for registry in registries if registry.credentials]
        kinds = [(each, login.kind) for login in logins for each in login.spellings if each]
        self._secrets = sorted({each.encode(errors="replace") for each, _ in kinds}, key=len, reverse=True)
        self._unmistakable = {each.encode(errors="replace") for each, kind in kinds if secret_parts(each, kind)}

    def clean(self, content: bytes, *, is_error: bool = False) -> bytes:
        """Returns the content without credentials. A link loses its whole user part, so that it still works.

        A lock file then gets the plain address. A short or ordinary password may also be part of a package's name, so
        outside error pages it is removed only where it stands as a link's user or password.
        """
        before = content
        for secret in self._secrets:
            if is_error or secret in self._unmistakable:
                content = content.replace(secret, REDACTED)
            else:
                for sign in (b":", b"//"):
                    content = content.replace(b"%b%b@" % (sign, secret), b"%b%b@" % (sign, REDACTED))
        return before if content == before else _USER_IN_LINK.sub(b"", content)
