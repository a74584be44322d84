"""Files that people attach to messages. A file's address redirects to a signed address that takes no credential."""

import secrets
import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github.site import Site

if TYPE_CHECKING:
    from superagent.demo.standins.github.repository import Repository

ASSETS = "/user-attachments/assets/"
STORAGE = "/storage/user/1/files/"


@dataclass
class Attachment:
    repository: "Repository"
    data: bytes
    name: str = field(default_factory=lambda: str(uuid.uuid4()))
    signature: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def url(self) -> str:
        return f"{self.repository.site.url}{ASSETS}{self.name}"

    @property
    def signed_url(self) -> str:
        return f"{self.repository.site.url}{STORAGE}{self.name}?token={self.signature}"


def serve(site: Site, request: Request) -> Response:
    """A private repository's file opens to a user's token, but not to an App's. Every file is served as a PNG."""
    name, token = request.path.rpartition("/")[2], request.headers.get("Authorization", "").partition(" ")[2]
    with site.lock:
        files = [each for repository in site.repositories.values() for each in repository.attachments]
    if file := next((each for each in files if each.name == name), None):
        if request.path.startswith(ASSETS) and (token in site.tokens or not file.repository.private):
            return Response(302, headers={"Location": file.signed_url})
        if request.query.get("token") == file.signature and not token:
            return Response(200, file.data, {"Content-Type": "image/png"})
    raise Refusal(404, "Not Found")


def rendered(repository: "Repository", body: str) -> str:
    """Returns a body's HTML, reduced to the images that are attached to it."""
    return "".join(f'<img src="{each.signed_url}">' for each in repository.attachments if each.url in body)
