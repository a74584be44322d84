"""Which Source a webhook is for. A repository is told by its id once that is known, as its name can change hands."""

from typing import Any

from django.db import transaction

from sources.github import repository_identity
from sources.github.causes import EventCause
from sources.github.payloads.objects import RepositoryName
from sources.github.settings import AccountSettings, sources_of
from sources.github.webhook.translate import Envelope
from sources.webhooks import Filtered
from superagent.core import allowed_list_sync, intake
from superagent.core.threads.models import Delivery, Source
from superagent.work.wake import wake

ABOUT_ACCESS = ("repository", "installation", "installation_repositories")
ABOUT_PEOPLE = ("member", "membership", "team")


def source_of(account: str, payload: dict[str, Any]) -> Source:
    """Returns the Source or raises Filtered. Writes a renamed repository's name in Thread keys into the payload."""
    repository = Envelope.model_validate(payload).repository
    if not (found := _find(account, repository)):
        raise Filtered(EventCause.UNKNOWN_REPOSITORY(repository=repository.full_name))
    source, known_as = found
    if known_as.lower() != repository.full_name.lower():
        payload["repository"]["known_as"] = known_as
    return source


def _find(account: str, repository: RepositoryName) -> tuple[Source, str] | None:
    """Returns the repository's Source and its name in Thread keys. Raises Filtered if the name has changed hands."""
    configured = list(sources_of(account))  # before the rows, so that a Source which is being added has its row
    rows = {row.name: row for row in Source.objects.raw("SELECT * FROM threads_source")}
    by_id, by_name, impostor = [], [], False
    for name, settings, server in configured:
        known = repository_identity.matching(rows[name].state, server, settings.repository)
        has_name = repository.full_name.lower() in (known.names if known else {settings.repository.lower()})
        if known and known.id == repository.id:
            by_id.append((not settings.enabled, name, known.known_as))
        elif has_name and known and repository.id is not None:
            impostor = True
        elif has_name:
            by_name.append((not settings.enabled, name, known.known_as if known else settings.repository))
    if matches := by_id + by_name:
        _is_off, name, known_as = min(matches, key=lambda found: found[0])
        return rows[name], known_as
    if impostor:
        raise Filtered(EventCause.NAME_CHANGED_HANDS(full_name=repository.full_name))
    return None


@transaction.atomic
def take_access_event(delivery: Delivery, payload: dict[str, Any], account: AccountSettings) -> Delivery:
    """An event about access or people may be late or out of order, so it only prompts a fresh look."""
    names = [name for name, *_rest in sources_of(account.name)]
    if delivery.event == "repository":
        found = _find(account.name, Envelope.model_validate(payload).repository)
        names = [found[0].name] if found else []
    if not (sources := Source.objects.filter(name__in=names, enabled=True).order_by("name")):
        return intake.record(delivery, Delivery.Outcome.FILTERED, EventCause.OF_NO_SOURCE())
    for source in sources:
        if delivery.event in ABOUT_ACCESS:
            wake("connect", source.name)
        allowed_list_sync.schedule(source.name)
    return intake.record(delivery, Delivery.Outcome.STORED, EventCause.ACCESS_WILL_BE_READ())
