"""Filtering the record by the words that its page shows, in any of the panel's languages."""

from django.conf import settings
from django.db.models import Q
from django.utils import translation
from django.utils.translation import gettext as _

from panel.admin.record import subjects
from panel.admin.record.actions import label_of
from superagent.config.text import folded
from superagent.ops.audit import Outcome
from superagent.ops.models import AuditEntry

# A subject is worded in Python, so only that many of the latest are. Older ones are found by what is stored.
LATEST_SUBJECTS = 2000


def matching(words: str) -> Q:
    """The page puts "·" between the parts of an entry, so each part of the words may be found in another."""
    return Q(*(_having(part.strip()) for part in words.split("·")[:4] if part.strip()))


def _having(words: str) -> Q:
    wanted, entries = folded(words), AuditEntry.objects
    actors, actions = (list(entries.values_list(name, flat=True).distinct()) for name in ("actor", "action"))
    latest = set(entries.exclude(subject="").order_by("-id").values_list("action", "subject")[:LATEST_SUBJECTS])
    titles = subjects.ticket_titles(subject for _action, subject in latest)

    def shows(*texts: object) -> bool:
        return any(wanted in folded(str(text)) for text in texts)

    found = Q(subject__icontains=words)
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            outcomes = {Outcome.FORBIDDEN: _("Forbidden"), Outcome.DECLINED: _("Declined")}
            named = {each: [thing.words for thing in subjects.things_in(*each, titles)] for each in latest}
            found |= Q(actor__in=[each for each in actors if shows(each, subjects.name_of_actor(each))])
            found |= Q(action__in=[each for each in actions if shows(each, label_of(each))])
            found |= Q(subject__in=[subject for (_action, subject), names in named.items() if shows(*names)])
            found |= Q(outcome__in=[outcome for outcome, label in outcomes.items() if shows(label)])
    return found
