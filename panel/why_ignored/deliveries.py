"""Why a webhook left no message behind."""

from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from panel.display.badges import badge
from panel.display.stored_text import reason_of
from panel.why_ignored.diagnosis import Diagnosis
from superagent.config.causes import Code
from superagent.config.text import shorten
from superagent.core.causes import DeliveryCause
from superagent.core.ports.diagnostics import diagnostics_of
from superagent.core.threads.models import Delivery

LONGEST_REASON = 600

# For each reason that any kind of Source can have: the advice that would change it, and its setting's key.
_ADVICE: dict[Code, tuple[object, str]] = {
    DeliveryCause.NOT_ADDRESSED: (
        _("Mention the agent, outside any quote or code, or have the Source receive every message here."),
        "{receiving}",
    ),
    DeliveryCause.NO_MENTION_ADDED: (_("An edit counts only if its author adds the mention. Write a new comment."), ""),
    DeliveryCause.SOURCE_OFF: (_("Switch the Source on."), "sources.{source}.enabled"),
    DeliveryCause.OWN_MESSAGE: (_("It never answers itself. Write from an account other than the agent's."), ""),
}


def diagnose(delivery: Delivery) -> Diagnosis:
    label, tone = badge("delivery", delivery.outcome)
    reason = shorten(reason_of(delivery), LONGEST_REASON)
    if delivery.outcome == Delivery.Outcome.FAILED:
        text = _("It was signed, but could not be understood: %(reason)s") % {"reason": reason}
        return Diagnosis(str(label), text, tone, str(_("It is kept whole. Replay it after an upgrade.")))
    text, kind = capfirst(reason), diagnostics_of(delivery.kind)
    if text and not text.endswith((".", "。")):
        text = _("%(sentence)s.") % {"sentence": text}
    for code, (advice, key) in {**_ADVICE, **kind.advice}.items():
        if found := delivery.reason.parameters_of(code):
            source = found.get("source") or delivery.source_id or ""
            setting = key.format(source=source, receiving=kind.receiving_setting(source))
            return Diagnosis(str(label), text, tone, str(advice), setting)
    return Diagnosis(str(label), text, tone)
