from collections.abc import Callable

from django.http import HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


def reads(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A page that changes nothing, and is never shown from a cache, where its state may have passed."""
    return require_safe(never_cache(view))
