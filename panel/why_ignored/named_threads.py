"""Which conversations a search names: by a link, `#12`, a Thread's name, or a chat message's id."""

import re

from django.conf import settings
from django.db.models import Q

from superagent.config import store
from superagent.core.ports.diagnostics import NamedThread, diagnostics_of
from superagent.core.threads.models import Source, Thread, Trigger


def named_by(words: str, sources: dict[str, Source]) -> list[NamedThread]:
    """Returns the Threads that the words name. Each Source kind reads its links; any other single word is looked up."""
    names, named = store.current().names("sources"), []
    configured = sorted((each for each in sources.values() if each.name in names), key=lambda each: not each.enabled)
    for kind in settings.SOURCE_KINDS:
        states = {each.name: each.state for each in configured if each.kind == kind}
        named += diagnostics_of(kind).threads_named(words, states)
    if named or not words or " " in words:
        return named
    # A Thread's name is its Source's and then its key, or in a chat the id of its first message.
    (source, _, key), last = words.partition("/"), re.split("[/#]", words)[-1]
    holding = list(Trigger.objects.filter(source__in=sources, key=last).values_list("thread", flat=True))
    threads = Thread.objects.filter(Q(source=source, key=key) | Q(id__in=holding))
    return [NamedThread(each.key, each.name, each.source_id) for each in threads]
