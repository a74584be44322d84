"""The codes of the Causes that Trials store."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class TrialCause(Code):
    """Why a Trial ended early, or a case has no answer."""

    TRIAL_REPLACED = _("Another took its place.")
    TRIAL_STOPPED_BY = _("{by} stopped it.")
    TRIAL_INTERRUPTED = _("It was interrupted.")
    REVIEW_TAKEN_BACK = _("Its review was taken back.")
