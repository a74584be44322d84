"""What a repository tells agents. It is read from the default branch, never from a clone, which others can change."""

from executor.environment.instructions.instructions import Instructions

__all__ = ["Instructions"]
