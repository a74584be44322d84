"""The built-in parts, as this release ships them: one file each in `defaults/`."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files


@cache
def parts() -> Mapping[str, str]:
    found = sorted((files("prompts") / "defaults").iterdir(), key=lambda file: file.name)
    texts = (file for file in found if file.name.endswith(".md"))
    return {file.name.removesuffix(".md"): file.read_text(encoding="utf-8").strip() for file in texts}
