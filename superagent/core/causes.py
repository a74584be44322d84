"""The codes of the Causes that the core and operations store."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class DeliveryCause(Code):
    """What became of a webhook, for any kind of Source."""

    NOT_ADDRESSED = _("the message does not address the agent")
    NO_MENTION_ADDED = _("no author added a mention of the agent")
    ALREADY_STORED = _("this message is already stored")
    OF_NO_TICKET = _("the issue or pull request is no Ticket's")
    WILL_BE_READ_AGAIN = _("it will be read again")
    SOURCE_OFF = _("the Source {source} is switched off")
    OWN_MESSAGE = _("the agent's own message")
    RETIRED_A_LESSON = _("the deleted message's lessons are retired")
    DELIVERY_DISMISSED = _("dismissed by {by}:")


class WorkCause(Code):
    """Why a request got no Ticket, a turn waits, or a Mandate ended."""

    TOO_OLD = _("This request was over a day old when it was first seen. Evaluate it again if it still stands.")
    UNCONFIRMED = _("Someone else may have edited this request. Evaluate it again if the words are its author's.")
    EVAL_INTERRUPTED = _("The Eval was interrupted three times.")
    START_ON_CLOSED = _("The work was not started, because its conversation is closed or gone. Reopen that first.")
    START_TURNED_DOWN = _("The work was not started. Evaluate it again to start it all the same. The model's reason:")
    STARTED_ANYWAY = _("An operator has started it all the same.")
    DISMISSED_BY = _("Dismissed by {by}.")
    DAILY_CAP = _("The next model call could pass execution.{setting} ({cap}).")
    INFERRED_CAP = _("The next model call could pass inferred work's half of execution.{setting} ({cap}).")
    RESTORE_ACCESS = _("Restore the access, or stop its Ticket.")
    RUN_STILL_GOING = _("The run that the check is part of is still going.")
    STOPPED_BY = _("Stopped by {by}.")
    SOURCE_GONE = _("The Source of the request no longer works for this repository.")
    SENDER_NOT_ALLOWED = _("The requester is no longer allowed to start this work.")
    MODE_LEFT_AUTO = _("The agent may no longer start work that nobody asked it for.")
    RULE_CHANGED = _("A rule that let this work start has changed or is gone.")


class SyncCause(Code):
    """Why a group's people are not allowed."""

    GROUP_ALLOWS_NOBODY = _("The group {group} of {source} cannot be synced, so it allows nobody.")
    OFF_SO_NOT_SYNCED = _("The Source is switched off, and is synced only once it is switched on.")
    CORRECT_THE_GROUP = _("Correct its name in the Policy, or let the agent's account read its members.")


class ProbeCause(Code):
    """What a probe found, for any kind of Source."""

    ADD_A_MODEL = _("No model is configured. Add a default one.")
    NO_REPOSITORY = _("There is no repository yet. Add one.")
    NOBODY_ALLOWED = _("Nobody is allowed yet. Add a login to a repository's allowed list.")
    GROUP_UNREADABLE = _("{source}: the group {group} cannot be read.")
    GROUP_EMPTY = _(
        "{source}: nobody is in the group {group}, apart from the agent and bots, whose mentions start nothing. "
        "Choose another, or list people by name. If the agent has your own token, give it an account of its own."
    )
    NOBODY_ALLOWED_THERE = _("{source}: nobody is allowed, so every mention there is ignored.")
    TRIED_AGAIN = _("The test broke off, and is being tried again. The reason that it gave:")
    NOT_TRIED = _("{source}: this could not be confirmed.")
    GROUP_SIZE = _("{source}: people in the group {group}: {count}.")
