"""The conversation of a try, from the request to its result. The user writes as an operator does in the panel."""

import math
import shlex
import sys
import tempfile
import textwrap
from pathlib import Path

import click
from django.db.models import Sum

from executor.workspace.allowed_hosts import refused_hosts
from sources.operator import messages
from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.ports.events import Actor
from superagent.core.tickets.models import CommitEvidence, Day, Ticket
from superagent.core.tickets.speech import evidence_section
from superagent.core.tickets.spend_caps import MICRO
from superagent.core.tickets.stage import Stage
from superagent.demo.printing import heading, note, quote
from superagent.demo.stack import Stack
from superagent.demo.standins.github import Repository
from superagent.demo.try_command.configure import SOURCE
from superagent.demo.try_command.local_repository import BASE, LocalRepository
from superagent.demo.try_command.progress import LONGEST_ERROR, Progress

USER = Actor(id="you", name="you")
HEADINGS = {
    Stage.ANSWER: "The agent has a question",
    Stage.REVIEW: "Ready for review",
    Stage.BLOCKED: "The work is blocked",
    Stage.FAILED: "The work failed",
    Stage.IDLE: "The agent stopped without a result",
    Ticket.Outcome.COMPLETED: "Done, with no change to review",
    Ticket.Outcome.DROPPED: "The agent found nothing to do",
    Ticket.Outcome.STOPPED: "The work was stopped",
}


def run(stack: Stack, local: LocalRepository, repository: Repository, request: str) -> None:
    """See the request through, and keep what was published however it ends. Raises ClickException unless it is done."""
    try:
        ticket = _converse(stack, request)
    finally:
        _keep_branches(local, repository)
        _show_spend()
    if ticket.stage == Stage.ANSWER:
        raise click.ClickException("The question got no answer. Put the answer in the request, and try again.")
    if ticket.stage != Stage.REVIEW and ticket.outcome != Ticket.Outcome.COMPLETED:
        raise click.ClickException(f"{_heading_of(ticket)}.")


def _converse(stack: Stack, request: str) -> Ticket:
    progress = Progress()
    messages.request(SOURCE, request, USER)
    note("The model is reading your request…")
    while True:
        stack.until("the work", progress.show_news, math.inf)
        if not (ticket := Ticket.objects.order_by("id").last()):
            why = one_line(Decision.objects.latest("id").explanation, LONGEST_ERROR)
            raise click.ClickException(f"No work was started. {why}")
        _show_report(ticket)
        if not (reply := _reply_to(ticket)):
            return ticket
        messages.reply(ticket, reply, USER)


def _reply_to(ticket: Ticket) -> str:
    """Standard input may answer a question. Only someone at a terminal is asked whether stuck work should go on."""
    is_stuck = ticket.stage in {Stage.BLOCKED, Stage.FAILED, Stage.IDLE}
    if not sys.stdin or not (ticket.stage == Stage.ANSWER or (is_stuck and sys.stdin.isatty())):
        return ""
    click.echo("\nYour reply (an empty line ends the try): ", nl=False)
    reply = sys.stdin.buffer.readline().decode(errors="replace").strip()
    click.echo("" if sys.stdin.isatty() else reply)
    return reply


def _heading_of(ticket: Ticket) -> str:
    state = ticket.outcome or ticket.stage
    return next((text for each, text in HEADINGS.items() if each == state), f"The Ticket is {state}")


def _show_report(ticket: Ticket) -> None:
    heading(_heading_of(ticket))
    if report := ticket.report:
        quote("\n\n".join(filter(None, [report.summary, report.detail, ticket.question])))
    if hosts := refused_hosts(ticket):
        note(f"The sandbox refused these hosts, which --allow-host opens: {one_line(', '.join(hosts), LONGEST_ERROR)}")


def _keep_branches(local: LocalRepository, repository: Repository) -> None:
    for name, tip in repository.bare.heads().items():
        if name == BASE:
            continue
        branch = local.take_branch(repository.path, name, tip)
        heading(f"The commits are on the branch {branch}")
        if proposal := Effect.objects.filter(payload__do="propose", payload__branch=name).order_by("id").last():
            description, _, _credit = proposal.payload["body"].rpartition("\n\n")
            quote(redact(f"{proposal.payload['title']}\n\n{description}"))
        _show_evidence(tip)
        click.echo()
        changes = local.git("diff", "--stat", "--no-color", local.head, f"refs/heads/{branch}", "--")
        quote(textwrap.dedent(changes))
        command = shlex.join(["git", "-C", click.format_filename(local.root), "diff", f"HEAD...{branch}"])
        click.echo(f"\n  To read them: {command}")


def _show_evidence(commit: str) -> None:
    if not (row := CommitEvidence.objects.filter(commit=commit).last()):
        return
    note("The host checked them in a fresh sandbox:")
    quote("\n".join(evidence_section.findings(row.record)))
    if row.record.screens:
        folder = Path(tempfile.mkdtemp(prefix="superagent-screens-"))  # the try's own directory is about to go
        for number, screen in enumerate(row.record.screens, 1):
            for when, name in {"before": screen.before, "after": screen.after}.items():
                for picture in row.ticket.screenshots.filter(name=name):
                    (file := folder / f"{number}-{when}{Path(name).suffix}").write_bytes(picture.data)
                    quote(f"{one_line(screen.page, 100)}, {when}: {file}")


def _show_spend() -> None:
    spent = Day.objects.aggregate(usd=Sum("micro_usd", default=0), tokens=Sum("tokens", default=0))
    if spent["tokens"]:
        money = f"${spent['usd'] / MICRO:.4f}" if spent["usd"] else "no known price"
        note(f"Spent: {money}, {spent['tokens']:,} tokens.")
