"""From the accept to a worker's first step on a project with large dependencies, and the disk that a Ticket takes."""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.figure import Figure
from benchmarks.team import MOST_SECONDS, Team, serving
from benchmarks.testbed import Testbed
from superagent.demo.standins.model import Call, Reply, tool
from tests.support import typo_repository
from tests.support.environment.registry_servers import Authority, RegistryServer

PACKAGES = 400
FILES = 100  # in each package
FILE_BYTES = 12_000
SOURCE = """
[sources.shop]
kind = "github"
account = "main"
repository = "acme/shop"
[policy.sources.shop]
allowed = ["alice"]
"""


class Stopwatch:
    """A model that accepts each request, runs the project's tests once, and notes when it was first asked."""

    def __init__(self) -> None:
        self.accepted_at = self.seconds = 0.0
        self.result = ""

    def __call__(self, call: Call) -> Reply:
        if "route" in call.tools:
            self.accepted_at = time.monotonic()
            return typo_repository.script(call)
        if not call.results:
            self.seconds = time.monotonic() - self.accepted_at
            return tool("shell", command="node test.js")
        self.result = call.results[-1]
        return tool("report", status="ready", summary="I have run the tests.")


def measure(testbed: Testbed) -> Iterator[Figure]:
    packages, rounds = (5, 1) if testbed.quick else (PACKAGES, 3)
    with tempfile.TemporaryDirectory() as scratch, RegistryServer(authority=Authority(Path(scratch))) as registry:
        authority, watch = str(registry.authority.file), Stopwatch()
        variables = {"npm_config_registry": f"{registry.url}/", "npm_config_cafile": authority}
        files = project(registry, packages, variables)
        with serving(testbed, watch, **variables) as plain:
            plain.stack.configure(SOURCE)
            shop = replace(plain, repository=plain.github.create_repository("acme/shop", files))
            _start(plain, watch)
            colds = []
            for number in range(rounds):
                shop.stack.configure(f"sources.shop.env.ROUND = {number}")  # so that set-up starts from nothing
                colds.append((_start(shop, watch, is_checked=True), _install(files, "ci", variables)[0]))
            warms = [(_start(plain, watch), _start(shop, watch, is_checked=True)) for _ in range(3 * rounds)]
            work = shop.stack.home / "work"
            ticket = max(work.glob("tickets/*"), key=lambda each: int(each.name))
            own = _megabytes(ticket)
            layer = _megabytes(max(work.glob("layers/*/*/"), key=lambda each: each.stat().st_mtime))
    (cold, outside), (bare, warm) = (map(median, zip(*each, strict=True)) for each in (colds, warms))
    yield Figure("Warm start against a cold one", f"{warm:.2f} s", f"{cold:.1f} s", warm / cold, at_most=0.1)
    yield Figure("Warm start against no dependencies", f"{warm:.2f} s", f"{bare:.2f} s", warm / bare, at_most=3)
    yield Figure(
        "Cold start against `npm ci` outside", f"{cold:.1f} s", f"{outside:.1f} s", cold / outside, at_most=1.3
    )
    yield Figure(
        "Another Ticket's disk against the layer", f"{own:.1f} MB", f"{layer:.0f} MB", own / layer, at_most=0.1
    )


def project(registry: RegistryServer, packages: int, variables: dict[str, str]) -> dict[str, str]:
    """Returns the files of a project whose packages shrink to about a quarter when packed, as source code does."""
    dice, names = random.Random(0), [f"package-{number}" for number in range(packages)]
    for name in names:
        contents = {f"lib/{at % 10}/{at}.js": f"// {dice.randbytes(FILE_BYTES // 4).hex() * 2}" for at in range(FILES)}
        registry.add_npm_package(name, files=contents | {"index.js": "module.exports = 1;"})
    manifest = {"name": "shop", "scripts": {"test": "node test.js"}, "dependencies": dict.fromkeys(names, "1.0.0")}
    files = {
        "package.json": json.dumps(manifest),
        "test.js": "Object.keys(require('./package.json').dependencies).forEach(require); console.log('passed');",
    }
    return files | {"package-lock.json": _install(files, "install --package-lock-only", variables)[1]}


def _install(files: dict[str, str], command: str, variables: dict[str, str]) -> tuple[float, str]:
    """Returns the seconds that npm takes outside the sandbox, with an empty cache, and the lock file that it leaves."""
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "shop")).mkdir()
        for name, text in files.items():
            (folder / name).write_text(text)
        environment = {"PATH": os.environ["PATH"], "HOME": home, **variables}
        npm = ["npm", *command.split(), "--no-audit", "--no-fund", "--no-update-notifier"]
        os.sync()
        started = time.monotonic()
        subprocess.run(npm, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        return time.monotonic() - started, (folder / "package-lock.json").read_text()


def _start(team: Team, watch: Stopwatch, *, is_checked: bool = False) -> float:
    os.sync()  # so that no run pays for what the one before it wrote
    issue = team.ask()
    team.stack.until("the result", lambda: issue.comments, MOST_SECONDS)
    if is_checked and "passed" not in watch.result:
        raise RuntimeError(f"The project's tests did not pass: {watch.result}")
    trash = team.stack.home / "work" / "trash"
    time.sleep(1)  # for what follows the result
    team.stack.until("the cleaning", lambda: not trash.exists(), MOST_SECONDS)
    return watch.seconds


def _megabytes(directory: Path) -> float:
    usage = subprocess.run(["du", "-s", "--block-size=1", directory], capture_output=True, check=False)
    return int(usage.stdout.split()[0]) / 1e6
