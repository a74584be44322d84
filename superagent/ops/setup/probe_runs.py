"""Probes as stored work, for the web process, which calls nothing itself."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from django.db import transaction

from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.config.store import Document
from superagent.core.ports.diagnostics import Grade, ProbeFinding
from superagent.ops.configuration import documents
from superagent.ops.models import ProbeResult
from superagent.ops.setup import checklist_probes
from superagent.work.lease import Lease
from superagent.work.wake import wake


@dataclass(frozen=True)
class Probe:
    run: Callable[[], Iterable[ProbeFinding]]
    reads: tuple[tuple[str, ...], ...]  # the tables of the configuration whose change outdates the probe's result
    is_free: bool = True  # it costs no money, so it may run unasked

    def basis(self, document: Document) -> str:
        return documents.fingerprint_of_tables(document, self.reads)


def by_name() -> dict[str, Probe]:
    """Returns the checklist's probes in its order. A probe of repositories has the name of their Source kind."""
    access = {
        kind: Probe(partial(checklist_probes.access, kind), ((kind,), ("sources",)))
        for kind in checklist_probes.repository_kinds()
    }
    allowed = Probe(checklist_probes.allowed, (("policy", "sources"), ("sources",), *((kind,) for kind in access)))
    model = Probe(checklist_probes.model, (("models",),), is_free=False)
    return {"model": model, **access, "allowed": allowed}


@transaction.atomic
def request(name: str = "") -> None:
    """Have the named probe run, and each free one whose result is missing or outdated, once there is a Source."""
    document, bases = documents.current(), dict(ProbeResult.objects.values_list("name", "basis"))
    for other, probe in sorted(by_name().items()):
        if other == name or (probe.is_free and document.get("sources") and bases.get(other) != probe.basis(document)):
            wake("probe", other)


def run_probe(lease: Lease) -> None:
    """Run a probe and store its result. A failure is a result too, and is not retried: someone is waiting to see it."""
    probe = by_name()[lease.key]
    basis = probe.basis(documents.current())
    findings = list(probe.run())
    detail = fit_to_store(Cause.of_lines(each.detail for each in findings))
    result = {"basis": basis, "passed": all(each.grade is not Grade.FAILED for each in findings), "detail": detail}
    with lease.atomic():
        ProbeResult.objects.update_or_create(name=lease.key, defaults=result)
