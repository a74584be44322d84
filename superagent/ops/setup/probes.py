"""Trying the set-up for real. Each probe is a plain call that needs no worker, and says what to do if it fails.

They import the model's and GitHub's libraries when they run, so the web process can import this module.
"""

from dataclasses import dataclass

from policy import versions
from superagent.config import store
from superagent.config.fields import gettext_noop as _
from superagent.core.ports.failures import Gone, OutsideError
from superagent.core.ports.source_kind import source_kind


@dataclass(frozen=True)
class Finding:
    passed: bool
    detail: str


def repositories() -> list[str]:
    """The GitHub Sources that are switched on."""
    tables = store.current().document.get("sources", {})
    return sorted(name for name, table in tables.items() if table["kind"] == "github" and table.get("enabled", True))


def model() -> list[Finding]:
    """Each role's model answers, and can call a tool."""
    from executor.probes import why_it_fails

    models = store.current().models
    if not (for_evals := models.for_role("eval")) or not (for_work := models.for_role("worker")):
        return [Finding(False, _("No model is configured. Add a default one."))]
    findings = []
    for role, settings in [("eval", for_evals), *([("worker", for_work)] if for_work != for_evals else [])]:
        if why := why_it_fails("eval" if role == "eval" else "worker"):
            advice = _("Check its name, address and key.")
            findings.append(Finding(False, f"{settings.name}: {why} {advice}"))
        else:
            findings.append(Finding(True, _("{name} answered, and called a tool.").format(name=settings.name)))
    return findings


def github() -> list[Finding]:
    """The account's credentials work, and it may push to each repository."""
    return [_repository(name) for name in repositories()] or [Finding(False, _("There is no repository yet. Add one."))]


def allowed() -> list[Finding]:
    """Somebody may start work, and GitHub knows every listed name."""
    findings = [found for name in repositories() for found in (_list(name), _group(name)) if found]
    return findings or [Finding(False, _("Nobody is allowed yet. Add a login to a repository's allowed list."))]


def _repository(source: str) -> Finding:
    from sources.github.setup.probes import look_at

    try:
        seen = look_at(source)
    except OutsideError as error:
        return Finding(False, f"{source}: {error}")
    if not seen.may_push:
        said = _("{login} can read {repository}, but not push. Give it write access.")
        return Finding(False, said.format(login=seen.login, repository=seen.repository))
    return Finding(True, _("{login} reaches {repository}.").format(login=seen.login, repository=seen.repository))


def _group(source: str) -> Finding | None:
    if not (group := versions.current().policy.of(source).sync):
        return None
    try:
        people = [each for each in source_kind("github").members(source, group) if not each.is_bot]
    except OutsideError as error:
        what = _("{source}: the group {group} cannot be read.").format(source=source, group=group)
        return Finding(False, f"{what} {error}")
    if not people:
        said = _("{source}: nobody is in the group {group}. Choose another, or list people by name.")
        return Finding(False, said.format(source=source, group=group))
    said = _("{source}: people in the group {group}: {count}.")
    return Finding(True, said.format(source=source, group=group, count=len(people)))


def _list(source: str) -> Finding | None:
    from sources.github.setup.probes import look_up

    if not (names := versions.current().policy.of(source).allowed):
        return None
    unknown = []
    for name in names:
        try:
            look_up(source, name)
        except Gone:
            unknown.append(name)
        except OutsideError as error:
            return Finding(False, f"{source}: {error}")
    if unknown:
        said = _("{source}: GitHub has no account called {names}. Correct the spelling.")
        return Finding(False, said.format(source=source, names=", ".join(unknown)))
    return Finding(True, _("{source}: GitHub knows {names}.").format(source=source, names=", ".join(names)))
