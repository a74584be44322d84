"""Keeping a review's Deliveries until the rest has been read. They come as 1+N, in any order and not always all."""

import json
from dataclasses import replace
from typing import Any

from django.db import transaction
from pydantic import Field

from policy import versions
from sources.github.causes import EventCause
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.events import IssueContext
from sources.github.payloads.objects import Issue
from sources.github.payloads.reviews import InlineComment, PullReview, ReviewPart, group_of
from sources.github.webhook.translate import Envelope
from sources.webhooks import Filtered
from superagent.core import intake
from superagent.core.causes import DeliveryCause
from superagent.core.threads.models import Delivery, Source
from superagent.core.threads.thread_store import is_stored
from superagent.work.models import Priority
from superagent.work.wake import wake

Outcome = Delivery.Outcome

ANNOUNCEMENTS = {("pull_request_review", "submitted"), ("pull_request_review_comment", "created")}


class _Announcement(Envelope):
    pull_request: Issue


class _OfReview(_Announcement):
    part: PullReview = Field(alias="review")


class _OfComment(_Announcement):
    part: InlineComment = Field(alias="comment")


def is_part(event: str, payload: dict[str, Any]) -> bool:
    return (event, str(payload.get("action"))) in ANNOUNCEMENTS


def parse(event: str, payload: object, login: str) -> tuple[IssueContext, ReviewPart]:
    told = (_OfReview if event == "pull_request_review" else _OfComment).model_validate(payload)
    return IssueContext(told.repository, told.pull_request, "comments", login), told.part


def keep(delivery: Delivery, source: Source, payload: dict[str, Any], login: str) -> Delivery:
    """Keeps a review's part for `gather_review`, unless the rest cannot matter. Raises Filtered or ValidationError."""
    context, part = parse(delivery.event, payload, login)
    if is_the_agents(part, login):
        raise Filtered(DeliveryCause.OWN_MESSAGE())
    dated = part if isinstance(part, PullReview) else part.submitted(None)
    event = replace(context.created(dated), group=group_of(part))
    if intake.is_stop(event) or is_stored(source, event):
        return intake.receive(delivery, source, event)
    if intake.is_never_heard(source, event):
        if isinstance(part, PullReview) and part.state.lower() != "commented":
            intake.schedule_reread(source, event.thread.key)  # the verdict of an unlisted writer counts for a merge
        if not part.body.strip():
            raise Filtered(DeliveryCause.NOT_ADDRESSED())
        return intake.receive(delivery, source, event)
    delivery.group = event.group
    if intake.is_wanted(source, event):
        outcome, reason = Outcome.STORED, EventCause.AWAITS_REVIEW()
    else:
        outcome, reason = Outcome.FILTERED, DeliveryCause.NOT_ADDRESSED()
    sender = source.standing_of(event.message.actor, versions.current().policy)
    priority = Priority.WAKE if sender.is_listed else Priority.UNASKED
    # Another part may yet address the agent, and reading this one again may be refused.
    whole = json.dumps(payload).encode()
    with transaction.atomic():
        intake.record(delivery, outcome, reason, keep=whole)
        wake("gather", f"{source.name} {event.group}", priority)
    return delivery
