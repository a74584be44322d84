"""The host's copies of submodules, on the work volume. No sandbox sees them."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from django.conf import settings

from executor.directories import remove_tree
from executor.environment.submodules.addresses import Address, Unavailable, public_ips
from executor.git.command import GitError, create_bare, git, git_bytes, resolve
from executor.locks import exclusive
from superagent.core.ports.forge import Forge, Workplace
from superagent.work.lease import Lease

FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
EVERYTHING = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
PIN = "refs/pinned/{}"  # this ref exists only once the commit and all its history are fetched
MOST_REDIRECTS = 3
UNUSED_SECONDS = 30 * 24 * 3600

# Without a home directory of its own, curl would find the passwords in the user's `.netrc`.
ANONYMOUS = {"GIT_ALLOW_PROTOCOL": "http:https", "HOME": os.devnull}
# git does not say where a redirect that it may not follow leads, but its trace does.
TRACE = {"GIT_TRACE_CURL": "1", "GIT_TRACE_CURL_NO_DATA": "1"}
_REDIRECTED = re.compile(r"returned error: 30[12378]")
_LOCATION = re.compile(r"Recv header: location: *(\S+)/info/refs\b", re.IGNORECASE)
_ONLY_BY_NAME = re.compile(r"unadvertised object|not our ref")

Run = Callable[..., bytes]  # runs git in the copy with the given arguments


def source_copy(workplace: Workplace, forge: Forge, commit: str, lease: Lease) -> Path:
    """Returns a Source's copy that has the commit. It is apart from the public copies, so only a Source leads to it."""

    def fetch(copy: Path) -> None:
        remote = forge.remote()
        _fetch(partial(git_bytes, copy, remote=remote, config={"http.followRedirects": "false"}), remote.url, commit)

    return _copy_with(f"source {workplace.source} {workplace.repository.lower()}", commit, fetch, lease)


def public_copy(address: Address, home: Address, commit: str, lease: Lease) -> Path:
    """Returns a copy that has the commit, and holds only what the server gave without any credential."""
    return _copy_with(f"public {address}", commit, partial(_fetch_anonymously, address, home, commit), lease)


def _copy_with(key: str, commit: str, fetch: Callable[[Path], None], lease: Lease) -> Path:
    copy = Path(settings.WORK_DIRECTORY, "submodules", f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.git")
    with exclusive(lock := copy.with_suffix(".lock"), lease):
        lock.touch()  # its time is that of the copy's last use
        if resolve(copy, PIN.format(commit)):
            return copy
        # Nobody else writes while this lock is held, so these are leftovers of a crash.
        for stale in copy.glob("objects/pack/tmp_*"):
            stale.unlink()
        create_bare(copy)
        fetch(copy)
        git(copy, "update-ref", PIN.format(commit), f"{commit}^{{commit}}")
    _remove_unused(copy.parent, lease)
    return copy


def _fetch_anonymously(address: Address, home: Address, commit: str, copy: Path) -> None:
    """Fetches the commit without credentials. The target of each redirect must pass the same guard as the address."""
    for _ in range(MOST_REDIRECTS + 1):
        config = {"http.followRedirects": "false"}
        if address.site != home.site:
            # git connects to the IP addresses that were vetted, whatever the name resolves to a moment later.
            numbers = ",".join(f"[{each}]" if ":" in each else each for each in public_ips(address))
            if numbers and ":" not in address.host:
                config["http.curloptResolve"] = f"{address.host}:{address.port}:{numbers}"
        run = partial(git_bytes, copy, url=str(address), config=config, variables=ANONYMOUS)
        try:
            return _fetch(run, str(address), commit)
        except GitError as error:
            if not _REDIRECTED.search(error.output):
                raise
        address = _moved_to(run, address)
    raise Unavailable("Its address redirects too often.")


def _moved_to(run: Run, address: Address) -> Address:
    try:
        run("ls-remote", "--", str(address), "HEAD", variables=ANONYMOUS | TRACE)
    except GitError as error:
        if location := _LOCATION.search(error.output):
            with suppress(ValueError):
                return Address.parse(urljoin(f"{address}/info/refs", location[1]))
    raise Unavailable("Its address redirects to something that is no repository.")


def _fetch(run: Run, url: str, commit: str) -> None:
    try:
        run(*FETCH, "--", url, commit)
    except GitError as error:
        if not _ONLY_BY_NAME.search(error.output):
            raise
        run(*FETCH, "--prune", "--", url, *EVERYTHING)  # some servers give only branches and tags


def _remove_unused(directory: Path, lease: Lease) -> None:
    """Removes the copies that have long been unused. It runs after each fetch, the only time that the cache grows."""
    for lock in filter(_is_unused, directory.glob("*.lock")):
        with exclusive(lock, lease):
            if _is_unused(lock):
                # The pins go first, so that a crash leaves no pin whose objects are gone.
                for part in ("packed-refs", "refs", ""):
                    remove_tree(lock.with_suffix(".git") / part)
                lock.unlink()


def _is_unused(lock: Path) -> bool:
    try:
        return time.time() - lock.stat().st_mtime > UNUSED_SECONDS
    except FileNotFoundError:
        return False
