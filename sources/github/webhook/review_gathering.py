"""Completing a review of which some deliveries are kept, and taking it as one request."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from sources.github.client.agent_login import login_of
from sources.github.client.api import Api
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.events import IssueContext
from sources.github.payloads.reviews import InlineComment, PullReview, ReviewPart, as_one_request, group_of
from sources.github.settings import settings_of
from sources.github.webhook import review_deliveries
from sources.github.webhook.edit_authors import Editors
from superagent.core import intake
from superagent.core.ports.events import Event
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Delivery, Source
from superagent.core.threads.thread_store import is_stored
from superagent.work.lease import Lease

# The wait after the latest Delivery. The Deliveries of one review are sent within moments of each other.
WAIT_FOR_REST = timedelta(seconds=5)
# Parts that ask for nothing hold nobody up, so they wait longer for one that addresses the agent.
WAIT_FOR_MENTION = timedelta(minutes=5)


def gather_review(lease: Lease) -> float | None:
    name, _, group = lease.key.rpartition(" ")
    source, account = Source.objects.get(name=name), settings_of(name)[1]
    kept = list(Delivery.objects.filter(source=source, group=group, payload__isnull=False).order_by("id"))
    if not kept:
        return None
    login, api = login_of(account), Api(account)
    told = [review_deliveries.parse(each.event, json.loads(bytes(each.payload or b"")), login) for each in kept]
    context, signed = told[-1][0], {part.subject: part for _, part in told}
    events: list[Event] = []
    is_whole, patience = False, WAIT_FOR_MENTION
    if source.enabled and any(each.outcome == Delivery.Outcome.STORED for each in kept):
        read = _read(api, f"{api.path}/pulls/{context.issue.number}", told[0][1])
        parts = {part.subject: part for part in read or []} | signed
        events, _ = events_of(api, source, context, list(parts.values()), signed=signed)
        is_whole, patience = read is not None and not any(event.unconfirmed for event in events), WAIT_FOR_REST
    if not is_whole and (wait := kept[-1].received_at + patience - timezone.now()) > timedelta():
        return wait.total_seconds()
    intake.take_together(source, events)  # a repeat changes nothing
    with lease.atomic():
        Delivery.objects.filter(id__in=[each.id for each in kept]).update(payload=None)
        # Woken here, so that the merge rule never acts on an approval before the worker has the words that go with it.
        intake.schedule_reread(source, context.thread.key)
    return None


def events_of(
    api: Api, source: Source, context: IssueContext, parts: Sequence[ReviewPart], *, signed: Collection[str] = ()
) -> tuple[list[Event], bool]:
    """Returns an Event for each new part that has words, and whether asking again later may lift a doubt about one.

    The `signed` parts came by webhook, as their author wrote them.
    """
    review = next((part for part in parts if isinstance(part, PullReview)), None)
    dated = [part.on(context.issue) if isinstance(part, PullReview) else part.submitted(review) for part in parts]
    spoken = [part for part in dated if part.body.strip() and not is_the_agents(part, context.login)]
    spoken.sort(key=lambda part: (isinstance(part, InlineComment), part.id))
    new = [part for part in spoken if not is_stored(source, context.created(part))]
    editors = Editors(api, [part for part in new if part.subject not in signed])
    requests_changes = review is not None and review.state.lower() == "changes_requested"
    events = []
    for part in new:
        editors.refresh_body(part)
        event = replace(context.created(part), requests_changes=requests_changes)
        events.append(event if part.subject in signed else editors.with_doubt(part, event))
    return as_one_request(source, group_of(parts[0]), events), any(map(editors.may_know_later, new))


def _read(api: Api, pull: str, part: ReviewPart) -> list[ReviewPart] | None:
    if not part.review_id:
        return []
    try:
        reviews = [each for each in api.pages(PullReview, f"{pull}/reviews") if each.id == part.review_id]
        comments = [each for each in api.pages(InlineComment, f"{pull}/comments") if each.review_id == part.review_id]
    except OutsideError:
        return None
    return [*reviews, *comments] if reviews else None
