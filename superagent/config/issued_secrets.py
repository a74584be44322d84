"""Short-lived secrets that another service issued. They are stored sealed, so every process can use and redact them."""

from datetime import datetime, timedelta
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from superagent.config import store
from superagent.config.models import IssuedSecret
from superagent.config.secrets import seal, unseal

# The issuer's clock may be behind ours.
KNOWN_PAST_EXPIRY = timedelta(minutes=10)

_unsealed = lru_cache(maxsize=1024)(unseal)


@transaction.atomic
def keep(name: str, secret: str, expires_at: datetime) -> None:
    store.lock()
    IssuedSecret.objects.filter(expires_at__lt=timezone.now() - KNOWN_PAST_EXPIRY).delete()
    IssuedSecret.objects.create(name=name, sealed=seal(secret), expires_at=expires_at)


def valid_for(name: str, at_least: timedelta) -> str | None:
    row = IssuedSecret.objects.filter(name=name, expires_at__gt=timezone.now() + at_least).order_by("id").last()
    return _unsealed(row.sealed) if row else None


def retire(*names: str) -> None:
    """Stop handing out the secrets of these names. They may still work, so they are still redacted."""
    IssuedSecret.objects.filter(name__in=names).update(name="")


def known() -> set[str]:
    return set(map(_unsealed, IssuedSecret.objects.values_list("sealed", flat=True)))
