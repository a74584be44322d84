"""Assembling prompts from parts. Until the team saves a change the bytes stay the same, so providers' caches hit.

Each function reads the team's texts once, so its result never mixes two versions.
"""

from collections.abc import Iterable, Sequence

from prompts import builtin, versions
from prompts.schema import Prompts

WORKER_PARTS = ("worker", "ticket_scope", "messages", "lessons", "delivery", "reviewing", "communication")
TEAM_SECTION = "The team adds the following. Where it differs from the above, follow the team."
SKILLS = "## Skills\n\nThe team has written these down. Before work that one of them covers, read it with `load_skill`."


def part(name: str) -> str:
    """Returns the part's text in force: the default or its override, then the team's section if there is one."""
    return _parts(versions.current(), [name])


def skill_index() -> str:
    """Returns each skill's name and description under a heading, or an empty string if the team has no skills."""
    return _index(versions.current())


def routing_instructions() -> str:
    return _parts(versions.current(), ["routing", "material"])


def stop_check_instructions() -> str:
    return _parts(versions.current(), ["stop_check", "material"])


def assessment_instructions(rules: Sequence[tuple[str, str, str]]) -> str:
    """Each of the `rules` is given as its id, its name and its instruction."""
    listed = "\n".join(f"- `{rule_id}` ({name}): {instruction}" for rule_id, name, instruction in rules)
    return _joined([_parts(versions.current(), ["assessment", "material"]), "## The team's rules", listed])


def worker_instructions() -> str:
    team = versions.current()
    return _joined([_parts(team, WORKER_PARTS), _index(team)])


def agent_instructions() -> str:
    """Returns the worker's instructions for an outside agent, which has tools of its own."""
    team = versions.current()
    return _joined([_parts(team, [*WORKER_PARTS, "outside_agent"]), _index(team)])


def _parts(team: Prompts, names: Iterable[str]) -> str:
    texts = []
    for name in names:
        texts.append(team.overrides.get(name) or builtin.parts()[name])
        if section := team.section(name):
            texts += [TEAM_SECTION, section]
    return _joined(texts)


def _index(team: Prompts) -> str:
    lines = "\n".join(f"- `{name}`: {skill.description}" for name, skill in team.skills.items())
    return _joined([SKILLS, lines]) if lines else ""


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
