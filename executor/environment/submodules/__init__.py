"""Submodules: the host fetches those that may be shown, and hands the sandbox their pinned commits."""

from executor.environment.submodules.checkout import Submodules
from executor.environment.submodules.selection import find

__all__ = ["Submodules", "find"]
