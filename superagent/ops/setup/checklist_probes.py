"""The probes that both `doctor` and the checklist run. Each is a plain call that says what to do if it fails."""

from collections.abc import Iterator

from django.conf import settings

from policy import versions
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import RepositorySettings
from superagent.core.causes import ProbeCause
from superagent.core.ports.diagnostics import Grade, ProbeFinding, ProbeTopic, diagnostics_of
from superagent.core.ports.failures import OutsideError
from superagent.core.ports.source_kind import source_kind


def repository_kinds() -> list[str]:
    kinds = settings.SOURCE_KINDS
    return [each for each in kinds if issubclass(source_kind(each).settings_schema or object, RepositorySettings)]


def sources_of(*kinds: str) -> dict[str, str]:
    """Returns the names of the Sources of these kinds that are switched on, each with its kind."""
    tables = sorted(store.current().document.get("sources", {}).items())
    return {name: table["kind"] for name, table in tables if table["kind"] in kinds and table.get("enabled", True)}


def each_source(topic: ProbeTopic, *kinds: str) -> list[ProbeFinding]:
    return [found for name, kind in sources_of(*kinds).items() for found in diagnostics_of(kind).probe(topic, name)]


def model() -> Iterator[ProbeFinding]:
    """Put each role's model through what its work will ask of it."""
    from executor.model_probe import probe_model  # the web process imports this module, and must not load pydantic-ai

    models = store.current().models
    if not (for_evals := models.for_role("eval")) or not (for_work := models.for_role("worker")):
        yield ProbeFinding(Grade.FAILED, ProbeCause.ADD_A_MODEL())
    elif for_evals == for_work:
        yield from probe_model("eval", "worker")
    else:
        yield from probe_model("eval")
        yield from probe_model("worker")


def access(kind: str) -> list[ProbeFinding]:
    """Probe whether the agent may push to each repository of this kind."""
    if not workplaces():
        return [ProbeFinding(Grade.FAILED, ProbeCause.NO_REPOSITORY())]
    return each_source(ProbeTopic.ACCESS, kind)


def allowed() -> list[ProbeFinding]:
    """Probe whether somebody may start work in a repository, and whether every listed name exists."""
    findings: list[ProbeFinding] = []
    for name, kind in sources_of(*repository_kinds()).items():
        findings += diagnostics_of(kind).probe(ProbeTopic.ALLOWED_LIST, name)
        if group := versions.current().policy.of(name).sync:
            findings.append(_group(kind, name, group))
    return findings or [ProbeFinding(Grade.FAILED, ProbeCause.NOBODY_ALLOWED())]


def _group(kind: str, source: str, group: str) -> ProbeFinding:
    try:
        count = sum(not each.is_bot for each in source_kind(kind).members(source, group))
    except OutsideError as error:
        return ProbeFinding(Grade.FAILED, Cause(ProbeCause.GROUP_UNREADABLE(source=source, group=group), error))
    if not count:
        return ProbeFinding(Grade.FAILED, ProbeCause.GROUP_EMPTY(source=source, group=group))
    return ProbeFinding(Grade.OK, ProbeCause.GROUP_SIZE(source=source, group=group, count=count))
