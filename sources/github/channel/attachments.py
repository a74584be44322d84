"""Files attached to messages. An address in a message is fetched only if it is one of GitHub's own for attachments."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import requests

from superagent.core.ports.failures import OutsideError

LARGEST_BYTES = 10_000_000  # GitHub's own limit for an image
MOST_REDIRECTS = 3
SECONDS_FOR_ALL = 15

_PATH = r"(?:/[\w-][\w.-]*)+"
_ON_THE_SITE = (
    r"/(?:user-attachments/assets|[\w-]+/[\w-][\w.-]*/assets/\d+|storage/user/\d+/files)/[\w-]+(?:\.\w+)?",
    r"/user-attachments/files/\d+/[\w.-]+\.(?i:png|jpe?g|gif|webp)",
)
_SIGNATURE = r"(?:\?(?:jwt|token)=[\w.-]+)?"


def site_of(api_url: str) -> str:
    """The origin of the web pages: that of the API, without a leading `api.`."""
    api = urlsplit(api_url)
    return f"{api.scheme}://{api.netloc if api.path.strip('/') else api.netloc.removeprefix('api.')}"


def addresses(texts: Iterable[str], api_url: str) -> list[str]:
    site = site_of(api_url)
    forms = [re.escape(site) + path for path in _ON_THE_SITE]
    forms.append(re.escape(site.replace("://", "://media.")) + rf"/user{_PATH}")
    if site == "https://github.com":
        forms.append(rf"https://(?:private-)?user-images\.githubusercontent\.com{_PATH}")
    pattern = re.compile(f"(?:{'|'.join(forms)}){_SIGNATURE}", re.ASCII)
    return list(dict.fromkeys(address for text in texts for address in pattern.findall(text)))


def as_signed(plain: Sequence[str], rendered: Iterable[str], api_url: str) -> list[str]:
    """Each address, or the signed one that has the same file's name in it."""
    signed = [each for each in addresses(rendered, api_url) if "?" in each]
    return [next((each for each in signed if address.rpartition("/")[2] in each), address) for address in plain]


def fetch(wanted: Iterable[str], api_url: str, token: Callable[[], str]) -> list[bytes]:
    """The token goes only to the site itself, and neither with a signed address nor after a redirect."""
    deadline, files = time.monotonic() + SECONDS_FOR_ALL, []
    for address in wanted:
        with suppress(requests.RequestException, ValueError, OutsideError):
            secret = token() if address.startswith(f"{site_of(api_url)}/") and "?" not in address else ""
            if data := _download(address, secret, deadline):
                files.append(data)
    return files


def _download(address: str, token: str, deadline: float) -> bytes | None:
    headers, schemes = {"Authorization": f"token {token}"} if token else {}, {"https", urlsplit(address).scheme}
    for _ in range(MOST_REDIRECTS + 1):
        if (left := deadline - time.monotonic()) <= 0 or urlsplit(address).scheme not in schemes:
            return None
        with requests.get(address, headers=headers, timeout=left, stream=True, allow_redirects=False) as reply:
            if not reply.is_redirect:
                return _body(reply, deadline) if reply.status_code == requests.codes.ok else None
            address, headers = urljoin(address, reply.headers["Location"]), {}
    return None


def _body(reply: requests.Response, deadline: float) -> bytes | None:
    data = bytearray()
    for chunk in reply.iter_content(65_536):
        data += chunk
        if len(data) > LARGEST_BYTES or time.monotonic() > deadline:
            return None
    return bytes(data)
