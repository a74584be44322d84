"""The decorator for pages that change nothing."""

from collections.abc import Callable

from django.http import HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


def read_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Let a view take only GET and HEAD, and keep it out of caches, where its state would go stale."""
    return require_safe(never_cache(view))
