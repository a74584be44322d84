"""An http or https address, in the one spelling in which addresses are compared."""

import re
import string
import unicodedata
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote, urljoin, urlsplit

from superagent.config.host_syntax import Endpoint

PORTS = {"http": 80, "https": 443}
DEEPEST_ENCODING = 4


@dataclass(frozen=True)
class Origin:
    scheme: str
    endpoint: Endpoint

    @property
    def authority(self) -> str:
        """The host and the port, as the Host header spells them."""
        host, port = self.endpoint.host, self.endpoint.port
        return (f"[{host}]" if ":" in host else host) + ("" if port == PORTS[self.scheme] else f":{port}")


@dataclass(frozen=True)
class Location:
    origin: Origin
    target: str  # the path and the query, as they are sent

    @classmethod
    def parse(cls, url: str) -> Self:
        """Returns the address without its user, password and fragment. Raises ValueError."""
        parts = urlsplit(url)
        if parts.scheme not in PORTS:
            raise ValueError("not an http or https address")
        endpoint = Endpoint.parse(parts.netloc.rpartition("@")[2], PORTS[parts.scheme])
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        return cls(Origin(parts.scheme, endpoint), quote(target, safe=string.punctuation))

    def __str__(self) -> str:
        return f"{self.origin.scheme}://{self.origin.authority}{self.target}"

    @property
    def path(self) -> str:
        """The decoded path, without the query."""
        return unquote(self.target.partition("?")[0])

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    def join(self, link: str) -> Self:
        """Returns the address to which a link on this page leads. Raises ValueError."""
        return self.parse(urljoin(str(self), link))

    def below(self, directory: Self) -> str | None:
        """Returns the rest of the path below the directory, or None if this address is not below it."""
        if self.origin != directory.origin or not self.path.startswith(directory.path):
            return None
        return self.path.removeprefix(directory.path)

    @property
    def has_safe_path(self) -> bool:
        """Whether no server could read a dot segment in the path, however often and however loosely it decodes."""
        path = self.target.partition("?")[0]
        try:
            for _ in range(DEEPEST_ENCODING):
                path = unicodedata.normalize("NFKC", unquote(path, errors="strict"))
        except UnicodeDecodeError:
            return False
        if re.search(r"(?i)%[0-9a-f]{2}|%u[0-9a-f]{4}|[\x00-\x1f\x7f]", path):
            return False
        return not any(re.fullmatch(r"\s*\.[.\s]*([;?#].*)?", segment) for segment in re.split(r"[/\\]", path))
