"""Gathering all the evidence of one commit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from executor.evidence import changed_tests, proof, screens, verification
from executor.evidence.checkouts import CannotRun, Checkouts
from executor.evidence.runs import Runner
from executor.git.authorship import Versions
from executor.git.command import git, is_ancestor, rev_list
from executor.git.destination import Destination
from executor.llm.images import Image
from superagent.config.causes import Cause
from superagent.core.tickets.evidence_record import Evidence, Remark
from superagent.core.tickets.models import Screenshot, Ticket


@dataclass(frozen=True)
class Gathered:
    evidence: Evidence
    pictures: Mapping[str, Image] = field(default_factory=dict)
    screens_output: str = ""  # of what kept the screens from being taken


def bases_of(to: Destination, sha: str) -> tuple[str, str]:
    """Returns an Evidence's `base` and `merged`. On someone's pull request, their commits are part of the base."""
    left_at = git(to.kept, "merge-base", to.base, sha)
    if not to.is_own_branch or to.carried:
        own = Versions(to.kept).own()
        history = rev_list(to.kept, [sha], "--first-parent", "--reverse", "--parents", without=[to.base])
        if parents := next((line.split()[1:] for line in history if line.split()[0] in own), None):
            return parents[0], "" if is_ancestor(to.kept, left_at, parents[0]) else left_at
    return left_at, ""


def gather(ticket: Ticket, checkouts: Checkouts, asked: Evidence, *, stops_at_failure: bool = False) -> Gathered:
    """Find out what is asked: of `asked`, only the commits and the two requests count.

    The pictures are stored. The Evidence is the caller's to store.
    """
    evidence = check(checkouts, asked, stops_at_failure=stops_at_failure)
    if stops_at_failure and evidence.new_failures:
        return Gathered(evidence)
    return _with_screens(ticket, checkouts, evidence)


def check(checkouts: Checkouts, asked: Evidence, *, stops_at_failure: bool) -> Evidence:
    """Returns the verification and the proof, and stores nothing."""
    base, head = asked.base, asked.commit
    bases = [base, *filter(None, [asked.merged])]
    settings, runner = checkouts.settings, Runner(checkouts)
    commands = verification.commands_for(settings, checkouts.set_up.detected.projects)
    changes = changed_tests.find(checkouts.kept, bases, head, [each.text for each in commands])
    why_nothing = Remark.NO_VERIFY_COMMANDS() if settings.verify is None else Remark.VERIFY_IS_OFF()
    evidence = Evidence(
        commit=head,
        base=base,
        merged=asked.merged,
        verified=tuple(verification.verify(runner, commands, bases=bases, head=head, changes=changes)),
        why_nothing_ran=Cause() if commands else why_nothing,
        proof_request=asked.proof_request,
        screens_request=asked.screens_request,
        changed_tests=tuple(changes.listed),
    )
    if not asked.proof_request or (stops_at_failure and evidence.new_failures):
        return evidence
    return evidence.model_copy(update={"proof": proof.prove(runner, asked.proof_request, base=base, head=head)})


def _with_screens(ticket: Ticket, checkouts: Checkouts, evidence: Evidence) -> Gathered:
    if not evidence.screens_request:
        is_impossible = ticket.mandate.is_visual and not checkouts.sandboxes.browser
        return Gathered(evidence.model_copy(update={"why_no_screens": Remark.NO_BROWSER()} if is_impossible else {}))
    try:
        taken, pictures = screens.take(checkouts, evidence.screens_request, base=evidence.base, head=evidence.commit)
    except CannotRun as error:
        return Gathered(evidence.model_copy(update={"why_no_screens": error.remark}), screens_output=error.output)
    with checkouts.sandboxes.lease.atomic():
        rows = [Screenshot(ticket=ticket, name=name, data=each.data) for name, each in pictures.items()]
        Screenshot.objects.bulk_create(rows, ignore_conflicts=True)
    return Gathered(evidence.model_copy(update={"screens": tuple(taken)}), pictures)
