"""With GITHUB_RECORDING set to a directory, every test leaves there what the GitHub stand-in was asked and answered."""

import json
import os
import re
from pathlib import Path


def record(github):
    if not (directory := os.environ.get("GITHUB_RECORDING")):
        return
    Path(directory).mkdir(parents=True, exist_ok=True)
    with Path(directory, f"{os.getpid()}.jsonl").open("a") as file:
        for request, response in github.answers:
            is_json = response.status < 300 and "json" in response.headers.get("Content-Type", "")
            if is_json or response.status in {204, 302}:
                exchange = {
                    "method": request.method,
                    "path": re.sub(
                        r"^/repositories/\d+", "/repos/owner/name", re.sub(r"^/api(/v3)?", "", request.path)
                    ),
                    "sent": request.json if request.path.endswith("/graphql") else None,
                    "reply": response.body.decode() if is_json else None,
                    "by_product": "tests/standins/" not in os.environ["PYTEST_CURRENT_TEST"],
                }
                print(json.dumps(exchange), file=file)


def recorded():
    for path in sorted(Path(os.environ["GITHUB_RECORDING"]).glob("*.jsonl")):
        with path.open() as file:
            yield from map(json.loads, file)
