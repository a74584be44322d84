"""Probes as stored work, for the web process, which calls nothing itself."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import transaction

from superagent.config.redaction import redact
from superagent.config.store import Document
from superagent.config.text import shorten, storable
from superagent.ops.configuration import documents
from superagent.ops.models import ProbeResult
from superagent.ops.setup import probes
from superagent.work.lease import Lease
from superagent.work.wake import wake


@dataclass(frozen=True)
class Probe:
    run: Callable[[], list[probes.Finding]]
    reads: tuple[tuple[str, ...], ...]  # the tables, a change to which outdates its result

    def basis(self, document: Document) -> str:
        return documents.fingerprint_of_tables(document, self.reads)


PROBES = {
    "model": Probe(probes.model, (("models",),)),
    "github": Probe(probes.github, (("github",), ("sources",))),
    "allowed": Probe(probes.allowed, (("policy", "sources"),)),
}


@transaction.atomic
def request(name: str) -> None:
    wake("probe", name)


def run_probe(lease: Lease) -> None:
    """A failure is a result, and is not retried: someone is waiting to see it."""
    probe = PROBES[lease.key]
    basis = probe.basis(documents.current())
    findings = probe.run()
    detail = "\n".join(shorten(redact(storable(finding.detail)), 1000) for finding in findings)
    result = {"basis": basis, "passed": all(finding.passed for finding in findings), "detail": detail}
    with lease.atomic():
        ProbeResult.objects.update_or_create(name=lease.key, defaults=result)
