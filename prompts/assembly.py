"""Puts the parts in `defaults/` together. The result has nothing that changes from step to step, so caches hit."""

from functools import cache
from importlib.resources import files

ROUTING_PARTS = ("routing",)
WORKER_PARTS = ("worker", "ticket_scope", "delivery", "communication")


@cache
def part(name: str) -> str:
    return (files("prompts") / "defaults" / f"{name}.md").read_text(encoding="utf-8").strip()


def routing_instructions() -> str:
    return "\n\n".join(map(part, ROUTING_PARTS))


def worker_instructions() -> str:
    return "\n\n".join(map(part, WORKER_PARTS))
