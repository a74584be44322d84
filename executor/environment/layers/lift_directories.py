"""Replaces a clone's tracked directories with copies. It is run as a script in the sandbox, in the root of the clone.

A directory that holds what set-up made, such as `node_modules`, stays in place, and its subdirectories are tried.
Times are kept, so that nothing which set-up compiled looks out of date.
"""

import os
import subprocess
from pathlib import Path

SMALL = ("__pycache__", ".egg-info")
SUBMODULE = "160000"


def listed(*arguments: str) -> list[str]:
    return os.fsdecode(subprocess.run(["git", *arguments], capture_output=True).stdout).split("\0")[:-1]


def main() -> None:
    entries = [each.partition("\t") for each in listed("ls-tree", "-rdz", "HEAD")]
    made = [Path(each) for each in listed("ls-files", "-z", "--others", "--directory")]
    made += [Path(path) for facts, _, path in entries if facts.startswith(SUBMODULE)]
    staying = {Path(), *(up for each in made if not each.name.endswith(SMALL) for up in (each, *each.parents))}
    for directory in (Path(path) for _, _, path in entries):
        if directory not in staying and directory.parent in staying:
            copy = f".git/lifted-{os.urandom(4).hex()}"
            if subprocess.run(["cp", "--archive", "--", directory, copy]).returncode == 0:
                subprocess.run(["rm", "-rf", "--", directory])
                Path(copy).rename(directory)


if __name__ == "__main__":
    main()
