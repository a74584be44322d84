"""Loading a port's implementation on first use, so that a process imports only what its role needs."""

from functools import cache
from typing import Any

from django.utils.module_loading import import_string


@cache
def load(path: str) -> Any:
    return import_string(path)()
