"""Screens: the same pages on the base and on the head, from a Chromium in the sandbox."""

import hashlib
import os
import re
import shlex
import string
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import quote

from pydantic import ConfigDict

from executor.evidence import application, kept_results
from executor.evidence.checkouts import CannotRun, Checkouts, Version
from executor.evidence.kept_results import KeptResult
from executor.llm.images import Image, NotAnImage, image_from
from executor.sandbox.session import OperationFailed, Sandbox
from executor.sandbox.start import PYTHON
from executor.setup_plan import Record
from superagent.core.tickets.evidence_record import Remark, Screen, ScreensRequest

VIEWPORT = "1280,800"
PAGE_SECONDS = 90
OPTIONS = (
    # Chromium's own sandbox cannot start inside ours.
    *("--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
    *("--hide-scrollbars", "--force-prefers-reduced-motion", f"--window-size={VIEWPORT}"),
    # Scripts get five seconds of the page's time, which passes only while nothing is loading.
    *("--virtual-time-budget=5000", "--timeout=20000"),
)
# The browser's command line tells no status. This also lets a development server build the page.
STATUS = """
import http.client, sys
connection = http.client.HTTPConnection("localhost", int(sys.argv[1]))
connection.request("GET", sys.argv[2], headers={"Accept": "text/html,*/*"})
print(connection.getresponse().status)
"""


class Picture(Record):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    data: bytes
    media_type: str
    status: int

    @property
    def name(self) -> str:
        return f"{hashlib.sha256(self.data).hexdigest()[:32]}.{self.media_type.removeprefix('image/')}"


class Pictures(KeptResult):
    of_pages: tuple[Picture, ...]


def take(
    checkouts: Checkouts, request: ScreensRequest, *, base: str, head: str
) -> tuple[list[Screen], dict[str, Image]]:
    """Returns the screens, and their pictures by name. Raises CannotRun unless the head's can be taken."""
    if not (browser := checkouts.sandboxes.browser):
        raise CannotRun(Remark.NO_BROWSER())

    def pictures_of(commit: str) -> Sequence[Picture]:
        make = partial(_capture_all, checkouts, Version(commit), request, browser)
        return kept_results.find_or_make(checkouts, Version(commit), request.model_dump(), Pictures, make).of_pages

    after, before = pictures_of(head), list[Picture]()
    with suppress(CannotRun):  # the application may be new
        before += pictures_of(base)
    earlier = dict(zip(request.pages, (each.name for each in before), strict=False))
    screens = [
        Screen(page=page, before=earlier.get(page, ""), after=each.name, status=each.status)
        for page, each in zip(request.pages, after, strict=True)
    ]
    return screens, {each.name: Image(each.data, each.media_type) for each in (*before, *after)}


def capture(sandbox: Sandbox, browser: str, url: str) -> Image:
    """Returns the picture, drawn anew on the host. Raises CannotRun."""
    file = sandbox.layout.exchange / f"{os.urandom(8).hex()}.png"
    profile = f"--user-data-dir={file.with_suffix('')}"
    done = sandbox.run(
        shlex.join([browser, *OPTIONS, profile, f"--screenshot={file}", url]), timeout_seconds=PAGE_SECONDS
    )
    try:
        return image_from(sandbox.read(str(file)).encode(errors="surrogateescape"))
    except (OperationFailed, NotAnImage, UnicodeError) as error:
        raise CannotRun(Remark.NO_PICTURE(), application.end_of(sandbox, done.output)) from error


def _capture_all(checkouts: Checkouts, version: Version, request: ScreensRequest, browser: str) -> Pictures:
    pictures = []
    with checkouts.open(version) as sandbox:
        application.start(sandbox, request, most_seconds=checkouts.settings.verify_timeout_seconds)
        for page in request.pages:
            status = _status_of(sandbox, request.port, page)
            image = capture(sandbox, browser, f"http://localhost:{request.port}{page}")
            pictures.append(Picture(data=image.data, media_type=image.media_type, status=status))
    return Pictures(of_pages=tuple(pictures))


def _status_of(sandbox: Sandbox, port: int, page: str) -> int:
    target = quote(page.partition("#")[0], safe=string.punctuation)
    done = sandbox.run(shlex.join([*PYTHON, "-c", STATUS, str(port), target]), timeout_seconds=PAGE_SECONDS)
    if not re.fullmatch(r"[0-9]{3}\n", done.output):
        raise CannotRun(Remark.SERVER_SILENT(port=port), application.end_of(sandbox, done.output))
    return int(done.output)
