"""Calls into an object that lives in a container of the service image, which has every library that it needs."""

import json
import subprocess
from functools import partial
from pathlib import Path

from tests.compose.engine import NAME, Failure, docker, environment

ROOT = Path(__file__).parents[2]
# The first line of its input brings the files, since the engine may be on another machine.
SERVER = """
import json, pathlib, pkgutil, sys, traceback
files, name, arguments = json.loads(input())
for path, text in files.items():
    pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
    pathlib.Path(path).write_text(text)
target = pkgutil.resolve_name(name)(*arguments)
for line in sys.stdin:
    method, arguments = json.loads(line)
    try:
        print(json.dumps({"result": getattr(target, method)(*arguments)}))
    except Exception:
        print(json.dumps({"error": traceback.format_exc()}))
"""
SENT = ["tests/compose/inside/*.py", "tests/support/**/*.py"]


class Remote:
    """Each method that this class lacks is called in the container, with JSON for arguments and result."""

    def __init__(self, role, image, network, factory, *arguments):
        self.name = f"{NAME}-{role}"
        docker("rm", "--force", self.name, check=False)
        options = ["--rm", "--interactive", "--init", f"--name={self.name}", f"--network={network}"]
        command = ["docker", "run", *options, image, "python3", "-c", SERVER]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, env=environment(), stdin=pipe, stdout=pipe, text=True)
        files = {str(path.relative_to(ROOT)): path.read_text() for pattern in SENT for path in ROOT.glob(pattern)}
        self._send([files, factory, arguments])

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        docker("rm", "--force", self.name, check=False)
        self._process.communicate()

    def __getattr__(self, method):
        return partial(self._call, method)

    def _call(self, method, *arguments):
        self._send([method, arguments])
        answer = json.loads(self._process.stdout.readline() or '{"error": "It has ended."}')
        if "error" in answer:
            raise Failure(f"In {self.name}: {answer['error']}")
        return answer["result"]

    def _send(self, message):
        print(json.dumps(message), file=self._process.stdin, flush=True)
