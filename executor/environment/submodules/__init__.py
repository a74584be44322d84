"""Submodules: the host fetches those that may be shown, and hands the sandbox their pinned commits."""

from executor.environment.submodules.checking_out import Submodules
from executor.environment.submodules.finding import find

__all__ = ["Submodules", "find"]
