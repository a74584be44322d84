"""Making an Effect's text fit to leave the host."""

from superagent.config.redaction import redact
from superagent.config.secret_patterns import masked
from superagent.core.effects.host_section import without_imitation
from superagent.core.effects.models import Effect
from superagent.core.ports.channel import Outgoing


def outgoing(effect: Effect, text: str, *, source: str = "", section: str = "") -> Outgoing:
    """Returns the masked text for this Source, by default the Thread's. A name from another means someone else.

    `section` is the host's own, and is put first.
    """
    thread, people = effect.thread, set()
    if source in {"", thread.source_id}:
        people = set(thread.triggers.filter(actor_is_operator=False).values_list("actor_name", flat=True).distinct())
        if opening := thread.facts.opening:
            people.add(opening.actor.name)
    whole = "\n\n".join(filter(None, [section, without_imitation(text)]))
    return Outgoing(text=masked(redact(whole)), key=effect.key.hex, may_mention=frozenset(people))
