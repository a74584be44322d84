"""The arguments by which a worker asks `publish` for a proof and for screens."""

import posixpath
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, Field

from executor.evidence import proof
from executor.git.tree import Tree
from executor.sandbox.layout import Layout
from executor.tools.tool import ToolError
from superagent.config.redaction import redact
from superagent.config.text import Text, one_line
from superagent.core.tickets.evidence_record import ProofRequest, ScreensRequest

MOST_PAGES = 6
LONGEST_PAGE = 500
LOOPBACK = {"localhost", "127.0.0.1", "0.0.0.0", "::1"}
NO_SUCH_TESTS = (
    "Nothing was published. `proof.tests` lists committed files by their paths from the repository's root, and the "
    "commit does not have: {paths}. A single test's name belongs in `proof.command`."
)
NO_PAGE = (
    "Nothing was published. Each of `screens.pages` is a path on your server, such as `/cart?page=2`, unlike: {page}"
)

Command = Annotated[Text, Field(pattern=r"\S", max_length=2000)]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class ProofArguments(BaseModel):
    command: Command = Field(description="Runs the tests that show the bug, from the repository's root.")
    tests: Annotated[list[Text], OneOrMore] = Field(
        max_length=100, description="The test files and fixtures that you added or changed. No file of the fix."
    )

    def request(self, head: Tree, layout: Layout) -> ProofRequest:
        paths = (posixpath.normpath(each.removeprefix(f"{layout.clone}/")) for each in self.tests)
        request = ProofRequest(command=redact(self.command.strip()), tests=tuple(dict.fromkeys(paths)))
        if missing := proof.missing_tests(request, head):
            raise ToolError(NO_SUCH_TESTS.format(paths=one_line(", ".join(missing), 1000)))
        return request


class ScreensArguments(BaseModel):
    command: Command = Field(description="Builds and serves the application from a fresh checkout's root.")
    port: int = Field(ge=1024, le=65535, description="On which it listens, on localhost.")
    pages: Annotated[list[Text], OneOrMore] = Field(
        min_length=1, max_length=MOST_PAGES, description="Paths, as `/cart`."
    )

    def request(self) -> ScreensRequest:
        pages = tuple(dict.fromkeys(self._path_of(redact(each.strip())) for each in self.pages))
        return ScreensRequest(command=redact(self.command.strip()), port=self.port, pages=pages)

    def _path_of(self, page: str) -> str:
        with suppress(ValueError):
            address = urlsplit(page)
            is_own = address.scheme == "http" and address.hostname in LOOPBACK and address.port == self.port
            if (is_own or not (address.scheme or address.netloc)) and page.isprintable() and len(page) <= LONGEST_PAGE:
                return address._replace(scheme="", netloc="", path="/" + address.path.lstrip("/")).geturl()
        raise ToolError(NO_PAGE.format(page=one_line(page, 200)))
