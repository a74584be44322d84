"""Printing what the throwaway installation does, as it happens."""

import click

from executor.models import Step
from panel.display.transcript import Passage, passages
from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.effects.models import Effect, Purpose
from superagent.core.evals.models import Decision
from superagent.core.ports import model_outage
from superagent.core.tickets.models import Ticket
from superagent.demo.printing import WIDTH, heading, note, quote
from superagent.demo.stack import StackError
from superagent.demo.try_command.setup_progress import SetupProgress
from superagent.work.models import FAILURES_IN_A_ROW, Work

LONGEST_ERROR = 600


def _is_routine(result: Passage) -> bool:
    """Whether the end of the try tells what this result says."""
    return result.tool == "report" or (result.tool == "publish" and not result.text.startswith("Error"))


class Progress:
    def __init__(self) -> None:
        self._decision = self._step = self._answer = 0  # the id of the last row shown, of each kind
        self._errors: set[str] = set()
        self._setup = SetupProgress()

    def show_news(self) -> bool:
        """Print what is new, and return whether all work was at rest. Raises StackError if any work keeps failing."""
        busy = Work.objects.filter(kind__in=["eval", "turn"]).exists()
        publishing = Effect.objects.filter(purpose=Purpose.PUBLICATION, state=Effect.State.PENDING).exists()
        at_rest = not (busy or publishing or Ticket.objects.filter(stage__startswith="working").exists())
        self._show_accepts()
        self._setup.show_news()
        self._show_steps()
        self._show_answers()
        self._show_errors()
        return at_rest

    def _show_accepts(self) -> None:
        for decision in Decision.objects.filter(id__gt=self._decision, kind=Decision.Kind.ACCEPT).order_by("id"):
            assert decision.ticket
            heading(one_line(decision.ticket.title, WIDTH))
            quote(decision.ticket.mandate.scope)
            self._decision = decision.id

    def _show_steps(self) -> None:
        steps = list(Step.objects.filter(id__gt=self._step).order_by("id"))
        for passage in passages(steps):
            indent = "      " if passage.step.delegated else "  "
            if passage.kind == "call":
                click.echo(indent + one_line(redact(f"{passage.tool}: {passage.gist}"), WIDTH))
            elif passage.kind == "result" and not _is_routine(passage):
                click.secho(f"{indent}  {one_line(redact(passage.gist), WIDTH - 2)}", dim=True)
        self._step = steps[-1].id if steps else self._step

    def _show_answers(self) -> None:
        for effect in Effect.objects.filter(id__gt=self._answer, purpose=Purpose.ANSWER).order_by("id"):
            quote(redact(effect.payload["text"]))
            self._answer = effect.id

    def _show_errors(self) -> None:
        for work in Work.objects.exclude(error=""):
            error = one_line(redact(work.error), LONGEST_ERROR)
            if model_outage.ends_a_command(work):
                raise StackError(error)
            if work.failures >= FAILURES_IN_A_ROW and not model_outage.is_waiting(work):
                raise StackError(f"The work failed {work.failures} times in a row. {error}")
            if error not in self._errors:
                self._errors.add(error)
                note(f"This failed, and is tried again: {error}")
