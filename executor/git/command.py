"""Running git with none of the machine's configuration, and with credentials only in its environment."""

import base64
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from superagent.config.text import shorten, storable
from superagent.core.ports.forge import Remote
from superagent.network import proxies
from superagent.network_failures import explain

TIMEOUT_SECONDS = 900
INHERITED = ("PATH", "GIT_SSL_CAINFO", "no_proxy")  # git applies the last to a redirect, if it was given a proxy
CONFIG = {
    # A turn and the sender of its pushes may write the same ref at once, and git alone waits only 100 ms.
    "core.filesRefLockTimeout": "5000",
    "core.hooksPath": os.devnull,
    # A mirror's reflogs and its unreachable objects show what people have removed from a branch.
    "core.logAllRefUpdates": "true",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    # git's own upkeep would hold up a turn, and prune objects on which a Ticket's kept commits lean.
    "gc.auto": "0",
    "maintenance.auto": "false",
}
CREATED = "created"  # a file that is written once `git init` has ended


class GitError(Exception):
    def __init__(self, output: str, url: str = "") -> None:
        obstacle = explain(output, url) if url and "unable to access" in output else None
        super().__init__(obstacle or shorten(output, 1_000))
        self.output = output  # uncut: the verdict on a push comes after all that the server had to say

    def is_denial_by(self, remote: Remote) -> bool:
        """Whether the server knows the token, and says that it may not do this."""
        if re.search(r"repository '.*' not found", self.output):
            return not remote.may_lag
        return bool(re.search(r"returned error: 403|Permission to .* denied", self.output))


def git(repository: Path, *arguments: str, remote: Remote | None = None) -> str:
    return git_bytes(repository, *arguments, remote=remote).decode(errors="replace").removesuffix("\n")


def git_bytes(
    repository: Path,
    *arguments: str,
    remote: Remote | None = None,
    url: str = "",
    stdin: bytes = b"",
    config: Mapping[str, str] | None = None,
    variables: Mapping[str, str] | None = None,
) -> bytes:
    """Run git. One that uses the network needs its `remote`, or else the `url` that it asks without credentials."""
    url = remote.url if remote else url
    config = {**_way_to(url), **(config or {})}
    command, environment = _command(repository, arguments), {**_environment(remote, config), **(variables or {})}
    try:
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} took more than {TIMEOUT_SECONDS} s") from None
    if done.returncode:
        raise GitError(storable((done.stderr + done.stdout).decode(errors="replace")).strip(), url)
    return done.stdout


@contextmanager
def git_stream(repository: Path, *arguments: str, stdin: IO[bytes] | int = subprocess.DEVNULL) -> Iterator[IO[bytes]]:
    """Run git for output that may not fit in memory. Raises GitError if the output was read whole and git failed."""
    command, environment = _command(repository, arguments), _environment(None)
    with subprocess.Popen(command, env=environment, stdin=stdin, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield process.stdout
    if process.returncode > 0:
        raise GitError(f"git {arguments[0]} failed")


def create_bare(repository: Path) -> None:
    """Create a bare repository, or finish one. The caller keeps other writers out, so git's locks are from a crash."""
    repository.mkdir(parents=True, exist_ok=True)
    for stale in [*repository.glob("*.lock"), *repository.glob("refs/**/*.lock")]:
        stale.unlink()
    if not all((repository / part).exists() for part in (CREATED, "HEAD", "refs", "objects")):
        git(repository, "init", "--quiet", "--bare", "--template=")
        (repository / CREATED).touch()


def resolve(repository: Path, ref: str) -> str | None:
    try:
        return git(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except GitError:
        return None


def is_ancestor(repository: Path, commit: str, of: str) -> bool:
    """Whether `commit` is `of` or in its history. False if either is unknown."""
    try:
        git(repository, "merge-base", "--is-ancestor", "--end-of-options", commit, of)
    except GitError:
        return False
    return True


def rev_list(repository: Path, tips: Iterable[str | None], *options: str, without: Iterable[str | None]) -> list[str]:
    """Returns a line for each commit in the history of `tips` but not of `without`. Unknown commits are passed over."""
    unwanted = dict.fromkeys(filter(None, without))
    if not (wanted := [tip for tip in tips if tip and tip not in unwanted]):
        return []
    revisions = "".join(f"{each}\n" for each in (*wanted, *(f"^{tip}" for tip in unwanted))).encode()
    listed = git_bytes(repository, "rev-list", "--ignore-missing", *options, "--stdin", stdin=revisions)
    return listed.decode(errors="replace").split("\n")[:-1]


def write_pack(repository: Path, commit: str, file: Path, *, without: str | None) -> None:
    """Writes the commit's history, less that of `without`, to a new file as a pack."""
    packing = ("pack-objects", "--quiet", "--revs", "--delta-base-offset", "--stdout")
    with tempfile.TemporaryFile() as wanted, file.open("xb") as pack:
        wanted.write((f"{commit}\n^{without}\n" if without else f"{commit}\n").encode())
        wanted.seek(0)
        with git_stream(repository, *packing, stdin=wanted) as stream:
            shutil.copyfileobj(stream, pack)


def present_in(repository: Path, objects: Iterable[str]) -> set[str]:
    """Returns those of the objects that the repository has, whether or not a ref leads to them."""
    if not (names := "\n".join(objects)):
        return set()
    lines = git_bytes(repository, "cat-file", "--batch-check=%(objectname)", stdin=names.encode()).decode().splitlines()
    return {line for line in lines if " " not in line}


def _command(repository: Path, arguments: tuple[str, ...]) -> list[str]:
    return ["git", f"--git-dir={repository}", *arguments]


def _way_to(url: str) -> dict[str, str]:
    if not (proxy := proxies.proxy_for_url(url)):
        return {}
    trusted = {"http.proxySSLCAInfo": file} if (file := os.environ.get("GIT_SSL_CAINFO")) else {}
    return {"http.proxy": proxy.url, "http.proxyAuthMethod": "basic", **trusted}


def _environment(remote: Remote | None, more: Mapping[str, str] | None = None) -> dict[str, str]:
    config = {**CONFIG, **(more or {})}
    if remote and remote.url.startswith(("http://", "https://")):
        credentials = base64.b64encode(f"{remote.username}:{remote.password}".encode()).decode()
        config[f"http.{remote.url}.extraHeader"] = f"Authorization: Basic {credentials}"
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    for number, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment | {
        "GIT_CONFIG_COUNT": str(len(config)),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_TERMINAL_PROMPT": "0",
        "LC_ALL": "C",
    }
