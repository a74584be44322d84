"""The codes of the Causes that lessons store."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class LessonCause(Code):
    """Why a lesson was retired."""

    LESSON_RETIRED_BY = _("{by} retired it.")
    LESSON_AUTHOR_LEFT = _("Its author is no longer allowed.")
    LESSON_MESSAGE_DELETED = _("Its message was deleted.")
    LESSON_WORDS_EDITED = _("Its words were edited out of its message.")
