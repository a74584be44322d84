"""Why a webhook left no message behind."""

import re

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from panel.display.badges import badge
from panel.display.recorded import translated
from panel.why_ignored.verdict import Verdict
from superagent.config.text import shorten
from superagent.core.ports.source_kind import source_kind
from superagent.core.threads.models import Delivery
from superagent.ops.health.unassessed_sources import receiving_key

LONGEST_REASON = 600

# A Source's own reason, what would change it, and that setting's key.
_ADVICE = {
    "does not address the agent": (
        _("Mention the agent, outside any quote or code, or have the Source receive every message here."),
        "{receiving}",
    ),
    "no author added a mention": (_("An edit counts only if its author adds the mention. Write a new comment."), ""),
    "the label is not the agent's": (_("Only the Source's label asks for work."), "sources.{source}.label"),
    r"the Source (?P<source>[\w-]+) is switched off": (_("Switch the Source on."), "sources.{source}.enabled"),
    "no Source of this account has": (_("Add a Source for the repository."), "sources"),
    "does not receive `ci`": (_("To have failed runs assessed, add ci."), "{receiving}"),
    "is not among the Source's chats": (_("Add the chat, or set other_chats to mentions."), "sources.{source}.chats"),
    "the agent's own message": (_("It never answers itself. Write from an account other than the agent's."), ""),
}


def verdict_of(delivery: Delivery) -> Verdict:
    label, tone = badge("delivery", delivery.outcome)
    reason = shorten(delivery.reason, LONGEST_REASON)
    if delivery.outcome == Delivery.Outcome.FAILED:
        text = _("It was signed, but could not be understood: %(reason)s") % {"reason": reason}
        return Verdict(str(label), text, tone, str(_("It is kept whole. Replay it after an upgrade.")))
    text = _("%(sentence)s.") % {"sentence": capfirst(translated(reason))} if reason else ""
    for pattern, (advice, key) in _ADVICE.items():
        if found := re.search(pattern, reason):
            source = found.groupdict().get("source") or delivery.source_id or ""
            receiving = receiving_key(source, is_chat=source_kind(delivery.kind).is_chat)
            return Verdict(str(label), text, tone, str(advice), key.format(source=source, receiving=receiving))
    return Verdict(str(label), text, tone)
