"""Files attached to messages. An address in a message is fetched only if it is one of GitHub's own for attachments."""

import html
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

import requests
from pydantic import BaseModel, JsonValue

from sources.github.client.api import Api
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
RENDERED = """query Rendered($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) {
      ... on Issue { bodyHTML comments(last: 50) { nodes { bodyHTML } } }
      ... on PullRequest {
        bodyHTML
        comments(last: 50) { nodes { bodyHTML } }
        reviews(last: 10) { nodes { bodyHTML comments(first: 30) { nodes { bodyHTML } } } }
      }
    }
  }
}"""


class _Rendered(BaseModel):
    repository: JsonValue = None


def site_of(api_url: str) -> str:
    """Returns the origin of GitHub's web pages, which is the API's origin without a leading `api.`."""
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


def as_signed(plain: list[str], api: Api, number: int, api_url: str) -> list[str]:
    """Returns each address, or else the signed address of the same file in the Thread's rendered messages.

    A private repository's attachments do not open to an App's token, but their signed addresses do.
    """
    try:
        owner, _, name = api.repository_name().partition("/")
        found = api.graphql(_Rendered, RENDERED, owner=owner, name=name, number=number)
    except OutsideError:
        return plain
    signed = [each for each in addresses(map(html.unescape, _strings(found.repository)), api_url) if "?" in each]
    return [next((each for each in signed if address.rpartition("/")[2] in each), address) for address in plain]


def _strings(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def fetch(wanted: Iterable[str], api_url: str, token: Callable[[], str]) -> list[bytes]:
    """Downloads the files. The token goes only to the site itself, never with a signed address or after a redirect."""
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
