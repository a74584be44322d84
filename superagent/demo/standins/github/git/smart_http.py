"""Fetch and push, served by git's own `http-backend`."""

import re
import subprocess
from urllib.parse import urlencode

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github.git.bare import environment
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import now

PATH = re.compile(r"/(?P<repo>[^/]+/[^/]+?)(?:\.git)?/(?P<service>info/refs|git-upload-pack|git-receive-pack)")


def is_git(request: Request) -> bool:
    return PATH.fullmatch(request.path) is not None


def is_push(request: Request) -> bool:
    # Before a large push, git sends an empty one to try its credentials.
    return request.path.endswith("/git-receive-pack") and request.body != b"0000"


def serve(repository: Repository, service: str, request: Request) -> Response:
    response = _run_backend(repository, service, request)
    if is_push(request):
        repository.pushed_at = now()
        repository.site.webhooks.send_later(repository.follow_branches(repository.site.agent))
    return response


def _run_backend(repository: Repository, service: str, request: Request) -> Response:
    variables = {
        **environment(),
        "GIT_PROJECT_ROOT": str(repository.path.parent),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{repository.path.name}/{service}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
    }
    done = subprocess.run(["git", "http-backend"], input=request.body, capture_output=True, env=variables, check=False)
    head, separator, body = done.stdout.partition(b"\r\n\r\n")
    if not separator:
        raise Refusal(500, done.stderr.decode(errors="replace"))
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    headers.pop("Content-Length", None)
    return Response(int(headers.pop("Status", "200").split()[0]), body, headers)
