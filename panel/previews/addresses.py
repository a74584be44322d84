"""The host names of previews. A browser keeps cookies by host name, so none of them is ever the panel's."""

import re
from functools import lru_cache
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest

LABEL = "preview-{}"
ON_ONE_MACHINE = "*.localhost"  # which browsers resolve by themselves
LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def origin_for(ticket_id: int, panel: HttpRequest) -> str | None:
    """Returns None if none is configured, and the person has reached the panel from another machine."""
    if not (pattern := settings.PREVIEW_URL):
        address = urlsplit(f"//{panel.get_host()}")
        if address.hostname not in LOOPBACK:
            return None
        pattern = f"http://{ON_ONE_MACHINE}:{address.port or 80}"
    return pattern.replace("*", LABEL.format(ticket_id)).removesuffix(":443" if pattern.startswith("https") else ":80")


def is_previews(host: str) -> bool:
    """Whether a request with this Host header is for a preview."""
    return bool(_hosts(settings.PREVIEW_URL).fullmatch(host))


@lru_cache(maxsize=1)
def _hosts(url: str | None) -> re.Pattern[str]:
    name = re.sub(r":\d+$", "", urlsplit(url).netloc) if url else ON_ONE_MACHINE
    return re.compile(re.escape(name).replace(r"\*", LABEL.format(r"\d+")) + r"\.?(?::\d*)?", re.IGNORECASE)
