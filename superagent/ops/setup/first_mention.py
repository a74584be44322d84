"""Whether a mention has come from a Source and been admitted, and if not, what came instead."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Exists, OuterRef, Q, QuerySet

from policy.gate import Addressing, Admission, Basis
from superagent.config import store
from superagent.core.causes import DeliveryCause
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.source_connection import connected_since
from superagent.core.threads.models import Candidate, Delivery, Source, Trigger
from superagent.core.tickets.models import PullRequest

DELIVERIES_LOOKED_AT = 200
_ADMITTED = Q(
    candidate__admission=Admission.EXPLICIT, candidate__basis__in=[Basis.LISTED_ADDRESSED, Basis.UNLISTED_ADDRESSED]
)
_DROPPED = (DeliveryCause.OWN_MESSAGE, DeliveryCause.SOURCE_OFF)
# These may be mentions that went wrong, or just other people's talk.
_PASSED_OVER = (DeliveryCause.NOT_ADDRESSED, DeliveryCause.NO_MENTION_ADDED)


@dataclass(frozen=True)
class Mention:
    """A stored message, or else the webhook that left none behind."""

    state: Literal["untested", "running", "passed", "failed"]
    trigger_id: int = 0
    delivery: Delivery | None = None


def was_ever_heard() -> bool:
    return _mentions().filter(_ADMITTED, source__in=store.current().names("sources")).exists()


def most_telling() -> Mention | None:
    """Returns the latest admitted mention, or else the latest try. Only those since a Source's last change count."""
    here, changes = Q(pk__in=[]), []
    for source in Source.objects.filter(enabled=True, name__in=store.current().names("sources")):
        at = connected_since(source)
        here |= Q(source=source, received_at__gte=at) if at else Q(source=source)
        changes.append(at or source.created_at)
    of_no_source = Q(source=None, received_at__gte=max(changes)) if changes else Q(source=None)
    mentions = _mentions().filter(here).select_related("candidate").order_by("-id")
    if heard := mentions.filter(_ADMITTED).first():
        return Mention("passed", heard.id)
    latest, dropped = mentions.first(), _dropped(here | of_no_source)
    if not latest:
        return dropped
    if dropped and dropped.state == "failed" and dropped.delivery and dropped.delivery.received_at > latest.received_at:
        return dropped
    return Mention("running" if latest.candidate.state == Candidate.State.WAITING else "failed", latest.id)


def _mentions() -> QuerySet[Trigger]:
    written = Trigger.objects.filter(is_edit=False, actor_is_operator=False, candidate__isnull=False)
    return written.exclude(addressing=Addressing.NONE)


def _dropped(here: Q) -> Mention | None:
    # The agent's own pull request, as for a request from the panel, brings webhooks that are rightly dropped.
    its_own = PullRequest.objects.filter(thread__key=OuterRef("thread_key"))
    lost = Delivery.objects.filter(here, outcome__in=[Delivery.Outcome.FILTERED, Delivery.Outcome.FAILED])
    about_messages = lost.exclude(thread_key="").exclude(Exists(its_own)).defer("payload")
    for each in about_messages.order_by("-id")[:DELIVERIES_LOOKED_AT]:
        if each.outcome == Delivery.Outcome.FAILED or any(map(each.reason.has, _DROPPED)):
            return Mention("failed", delivery=each)
        if any(map(each.reason.has, [*_PASSED_OVER, *diagnostics_of(each.kind).advice])):
            return Mention("untested", delivery=each)
    return None
