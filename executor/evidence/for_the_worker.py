"""What a worker is told of the evidence."""

from collections.abc import Iterator

from executor.evidence.gathering import Gathered
from executor.llm.images import Image
from superagent.core.ports.forge import KeptBack
from superagent.core.tickets.evidence_record import Evidence, ProofResult, Result
from superagent.core.tickets.speech import evidence_section
from superagent.core.tickets.speech.wording import WhyUnpublished

FOUND = "The host ran its own checks on the commit, and tells the reviewer this, so you need not:"
REMEDY = (
    "The host ran this on the commit alone, in a fresh sandbox: nothing that is uncommitted, ignored by git, or only "
    "in your home directory is there. Fix the cause, commit, and call `publish` again with the same arguments. If you "
    "cannot, publish with `draft`, which shows the reviewer what fails, and report `blocked` or `failed`."
)
LOOK = "The pictures follow, for each page the base and then your commit. Look at them before you report."


def refusal(evidence: Evidence) -> KeptBack:
    commands = evidence_section.named([each.command for each in evidence.new_failures])
    told = [*evidence_section.findings(evidence), *_outputs(evidence), REMEDY]
    return KeptBack(WhyUnpublished.NEW_FAILURE(commands=commands), "\n\n".join(told))


def words(gathered: Gathered, *, with_pictures: bool) -> str:
    evidence = gathered.evidence
    findings = "\n".join([FOUND, *evidence_section.findings(evidence)])
    told = [findings, *_outputs(evidence), gathered.screens_output, *_screens(evidence)]
    return "\n\n".join(filter(None, [*told, LOOK if with_pictures else ""]))


def pictures(gathered: Gathered) -> tuple[Image, ...]:
    names = (name for each in gathered.evidence.screens for name in dict.fromkeys([each.before, each.after]) if name)
    return tuple(gathered.pictures[name] for name in names)


def _outputs(evidence: Evidence) -> Iterator[str]:
    for each in evidence.verified:
        if each.output and each.result in {Result.FAILED, Result.NOT_VERIFIED}:
            yield f"$ {each.command}\n{each.output}"
    if (proof := evidence.proof) and proof.output:
        how = "without the fix. See that it fails for the right reason" if proof.result is ProofResult.PROVEN else ""
        yield f"The proof's output {how}".strip() + f":\n{proof.output}"


def _screens(evidence: Evidence) -> Iterator[str]:
    for each in evidence.screens:
        same = "It looks exactly as on the base, so there is one picture." if each.before == each.after else ""
        alone = "" if each.before else "The base could not be captured, so there is one picture."
        yield f"The screen of {each.page} was taken, with status {each.status}. {same}{alone}".strip()
