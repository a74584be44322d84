"""Finding a Chromium that a sandbox can start."""

import shutil
from collections.abc import Sequence
from pathlib import Path

NAMES = ("chromium", "chromium-browser", "chrome-headless-shell", "headless_shell", "chrome", "google-chrome")


def find_browser(path: Sequence[str]) -> str | None:
    """Returns the first on the sandbox's PATH. A link out of there, such as Chrome's to /opt, would not start."""
    roots = [Path("/usr"), *(Path(each).resolve() for each in path)]
    found = filter(None, (shutil.which(name, path=directory) for directory in path for name in NAMES))
    return next((each for each in found if any(map(Path(each).resolve().is_relative_to, roots))), None)
