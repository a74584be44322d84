"""A verified webhook's way to the core."""

import json
from typing import Any

from pydantic import ValidationError

from sources.github.identity import known_login
from sources.github.settings import AccountSettings, source_for
from sources.github.translate import Envelope, Filtered, scope_of, translate
from superagent.config.fields import causes
from superagent.config.text import storable
from superagent.core import intake
from superagent.core.threads.models import Delivery, Source

Outcome = Delivery.Outcome


def take(delivery: Delivery, payload: dict[str, Any], account_name: str, account: AccountSettings) -> Delivery:
    """Record the delivery and store its message. What cannot be translated now is kept whole."""
    try:
        scope = scope_of(delivery.event, payload.get("action"))
        source = delivery.source = _source(account_name, Envelope.model_validate(payload).repository.full_name)
        if not (login := known_login(source, account)):
            return intake.defer(delivery, source, "waits for the agent's login to be looked up", _whole(payload))
        event = translate(scope, payload, login=login)
    except Filtered as reason:
        return intake.record(delivery, Outcome.FILTERED, str(reason))
    except ValidationError as error:
        return intake.record(delivery, Outcome.FAILED, storable(causes(error)), keep=_whole(payload))
    return intake.receive(delivery, source, event)


def take_deferred(source: str, account_name: str, account: AccountSettings) -> None:
    deferred = Delivery.objects.filter(source=source, outcome=Outcome.STORED, payload__isnull=False)
    for delivery in deferred.order_by("id"):
        take(delivery, json.loads(bytes(delivery.payload or b"")), account_name, account)


def _source(account_name: str, repository: str) -> Source:
    name = source_for(account_name, repository)
    if not name:
        raise Filtered(f"no Source of this account has the repository {repository}")
    source = Source.objects.get(name=name)
    if not source.enabled:
        raise Filtered(f"the Source {name} is switched off")
    return source


def _whole(payload: dict[str, Any]) -> bytes:
    return json.dumps(payload).encode()
