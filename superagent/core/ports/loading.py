"""Each implementation is imported when first used, so that a process loads only what its role needs."""

from functools import cache
from typing import Any

from django.utils.module_loading import import_string


@cache
def load(path: str) -> Any:
    return import_string(path)()
