"""Handing a verified webhook to intake, by the kind of its event."""

import json
from typing import Any

from pydantic import ValidationError

from sources.github.causes import EventCause
from sources.github.client import refused_reads
from sources.github.client.agent_login import known_login
from sources.github.settings import AccountSettings, account_named, as_configured
from sources.github.webhook import default_branch_ci, post_changes, review_deliveries, routing
from sources.github.webhook.delivery_address import note_address
from sources.github.webhook.head_events import checked_commit, moved_branch
from sources.github.webhook.translate import changed_thread, edited_pull_request, scope_of, translate
from sources.webhooks import Filtered
from superagent.config.causes import Cause
from superagent.config.fields import describe_errors
from superagent.config.text import storable
from superagent.core import intake
from superagent.core.causes import DeliveryCause
from superagent.core.threads.models import Delivery, Source

Outcome = Delivery.Outcome
# The Source, or why there is none. That error is raised only for an event that needs a Source.
Routed = Source | Filtered | ValidationError


def take(delivery: Delivery, payload: dict[str, Any], account: AccountSettings) -> Delivery:
    """Record the Delivery and store its message. A payload that cannot be translated now is kept whole."""
    routed = _route(delivery, payload)  # before any Thread key is made from the payload
    note_address(delivery, payload)
    try:
        if delivery.event in routing.ABOUT_ACCESS + routing.ABOUT_PEOPLE:
            return routing.take_access_event(delivery, payload, account)
        if _reread_for_commit(delivery, routed, payload):
            return intake.record(delivery, Outcome.STORED, EventCause.PULL_WILL_BE_READ())
        if thread := changed_thread(delivery.event, payload):
            return intake.notice_change(delivery, _source(delivery, routed), thread)
        if run := default_branch_ci.completed_run(delivery.event, payload):
            return intake.record(delivery, *default_branch_ci.take(_source(delivery, routed), *run))
        if isinstance(routed, Source) and post_changes.take(routed, delivery.event, payload):
            delivery.source = routed
            return intake.record(delivery, Outcome.STORED, DeliveryCause.RETIRED_A_LESSON())
        scope = scope_of(delivery.event, payload.get("action"))
        source = _source(delivery, routed)
        _reread_if_edited(source, delivery.event, payload)
        if not (login := known_login(source, account)):
            return intake.defer(delivery, source, EventCause.AWAITS_LOGIN(), _whole(payload))
        if review_deliveries.is_part(delivery.event, payload):
            return review_deliveries.keep(delivery, source, payload, login)
        event = translate(scope, payload, login=login, label=as_configured(source.name).label, event=delivery.event)
    except Filtered as reason:
        return intake.record(delivery, Outcome.FILTERED, Cause(reason))
    except ValidationError as error:
        return intake.record(delivery, Outcome.FAILED, storable(describe_errors(error)), keep=_whole(payload))
    return intake.receive(delivery, source, event)


def replay(delivery: Delivery) -> None:
    """Take a kept payload again."""
    account = account_named(delivery.receiver)
    assert account, "an account is never removed"
    take(delivery, json.loads(bytes(delivery.payload or b"")), account)


def _reread_for_commit(delivery: Delivery, routed: Routed, payload: dict[str, Any]) -> bool:
    """Have pull requests read again if the event is about their head or base. Returns whether there are any."""
    head, base = checked_commit(delivery.event, payload), moved_branch(delivery.event, payload)
    if head:
        refused_reads.forget(_source(delivery, routed).name)
    return bool(head or base) and intake.notice_commit(_source(delivery, routed), head=head, base=base)


def _reread_if_edited(source: Source, event: str, payload: dict[str, Any]) -> None:
    if edited := edited_pull_request(event, payload):
        intake.schedule_reread(source, edited)


def _route(delivery: Delivery, payload: dict[str, Any]) -> Routed:
    try:
        return routing.source_of(delivery.receiver, payload)
    except (Filtered, ValidationError) as error:
        return error


def _source(delivery: Delivery, routed: Routed) -> Source:
    if not isinstance(routed, Source):
        raise routed
    if not routed.enabled:
        raise Filtered(DeliveryCause.SOURCE_OFF(source=routed.name))
    delivery.source = routed
    return routed


def _whole(payload: dict[str, Any]) -> bytes:
    return json.dumps(payload).encode()
