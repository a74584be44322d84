"""What an operator does with a Trial or a reviewed Decision, where that needs more than the core."""

import textwrap

from django.db import transaction
from django.utils.translation import gettext as _

from policy import versions
from sources.operator import messages
from superagent.config import store
from superagent.core.declined import Declined
from superagent.core.evals.models import Decision, Evidence
from superagent.core.ports.events import Actor
from superagent.core.quality import reviews, trials
from superagent.core.quality.models import Review, Trial
from superagent.core.threads.models import Source, Trigger
from superagent.core.threads.thread_store import lock_threads
from superagent.ops.health import unassessed_sources


def backtest(source: str, *, days: int, max_usd: float, by: str) -> Trial:
    if source not in (known := messages.workplaces()):
        choices = ", ".join(known) or "there is none yet"
        raise Declined(f"SOURCE: {source!r} is no repository's Source that is switched on ({choices}).")
    return trials.start(Source.objects.get(name=source), days=days, max_usd=max_usd, by=by)


def why_nothing_is_assessed(name: str) -> str:
    """Returns why the Source's messages cannot get as far as an assessment, or an empty string if they can."""
    source, policy = Source.objects.get(name=name), versions.current().policy
    obstacle = unassessed_sources.obstacle_in_settings(source, policy, store.current())
    return obstacle.text if obstacle else ""


@transaction.atomic
def start_now(decision: Decision, by: Actor) -> Trigger:
    """Request, as an operator, the work that an assessment left, and review the work as worth taking."""
    thread = lock_threads([decision.thread_id])[decision.thread_id]
    evidence = Evidence.objects.filter(decision=decision).first()
    if not evidence or decision.kind != Decision.Kind.IGNORE:
        raise Declined(_("Only work that was assessed and not started can be started now."))
    if (earlier := Review.objects.filter(decision=decision).first()) and earlier.started:
        return earlier.started
    if (workplace := thread.workplace().source) not in messages.workplaces():
        raise Declined(_("The Source %(source)s is switched off.") % {"source": workplace})
    verdict = Review.Verdict.RIGHT if evidence.positive else Review.Verdict.WRONG
    review = reviews.review(decision, verdict, by=by.name, rule=earlier.rule if earlier else "")
    snapshot = evidence.shown.snapshot
    asked = "\n\n".join(f"{said.author}: {said.text}" for said in snapshot.requests)
    quoted = textwrap.indent(f"{snapshot.title}\n\n{asked}", "> ", lambda _: True)
    text = f"Do what {thread.name} asks for.\n\n{thread.url}\n\n{quoted}"
    review.started = messages.request(workplace, text, by)
    review.save(update_fields=["started"])
    return review.started
