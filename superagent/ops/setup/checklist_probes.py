"""The probes that both `doctor` and the checklist run. Each is a plain call that says what to do if it fails."""

from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings

from policy import versions
from policy.schema import SourcePolicy, handle
from sources.operator.messages import workplaces
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.schema import RepositorySettings
from superagent.core.causes import ProbeCause, SyncCause
from superagent.core.ports.diagnostics import Grade, ProbeFinding, ProbeTopic, diagnostics_of
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.ports.source_kind import source_kind
from superagent.core.threads.models import Source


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
    """Probe whether somebody's mention would start work in each repository, and whether each listed name is right."""
    sources = sources_of(*repository_kinds())
    by_source = {name: _allowed_in(name, kind) for name, kind in sources.items()}
    if not any(by_source.values()):
        return [ProbeFinding(Grade.FAILED, ProbeCause.NOBODY_ALLOWED())]
    # A repository may be meant only for work that a chat or an operator asks for.
    return [
        found
        for name, findings in by_source.items()
        for found in findings or [ProbeFinding(Grade.WARNING, ProbeCause.NOBODY_ALLOWED_THERE(source=name))]
    ]


def _allowed_in(source: str, kind: str) -> list[ProbeFinding]:
    findings = list(diagnostics_of(kind).probe(ProbeTopic.ALLOWED_LIST, source))
    if (lists := versions.current().policy.of(source)).sync:
        findings.append(_group(source, lists))
    has_somebody = any(each.grade is Grade.OK for each in findings)
    return findings if has_somebody else [replace(each, grade=Grade.FAILED) for each in findings]


def _group(source: str, lists: SourcePolicy) -> ProbeFinding:
    group = lists.sync
    try:
        people = Source.objects.get(name=source).people_in(group)
    except (Gone, Refused) as error:
        what = ProbeCause.GROUP_UNREADABLE(source=source, group=group)
        return ProbeFinding(Grade.FAILED, Cause(what, SyncCause.CORRECT_THE_GROUP(), error))
    except OutsideError as error:
        return ProbeFinding(Grade.FAILED, Cause(ProbeCause.NOT_TRIED(source=source), error))
    if not (count := sum(handle(name) not in lists.bots for name in people.values())):
        return ProbeFinding(Grade.FAILED, ProbeCause.GROUP_EMPTY(source=source, group=group))
    return ProbeFinding(Grade.OK, ProbeCause.GROUP_SIZE(source=source, group=group, count=count))
