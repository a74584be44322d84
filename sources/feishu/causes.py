"""The codes of the Causes that a Feishu Source stores."""

from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _


class FeishuCause(Code):
    UNUSED_FEISHU_EVENT = _("only {message_event} is used")
    MEMBERS_WILL_BE_READ = _("the allowed list will be synced")
    OTHER_CHAT = _('the chat {chat} is not among the Source\'s chats, and other_chats is "ignore"')
    RECALLED = _("it was recalled")
    UNREADABLE_TYPE = _("messages of the type {type} cannot be read")
    AWAITS_OPEN_ID = _("waits for the bot's open_id to be looked up")
    CONNECTION_DOWN = _("The long connection of {source} is down.")
    NO_CONNECTION_PROCESS = _("No process holds it. Start one with: superagent feishu")
    QUOTA_SPENT = _("The tenant of the Feishu app {app} has spent this month's API calls (99991403).")
    RAISE_THE_QUOTA = _(
        "Requests still arrive, but the bot cannot answer. Upgrade the tenant's plan, or wait for the first of the "
        "month. All of the tenant's custom apps share the quota, and Feishu's admin console shows their use."
    )
    NAMES_IN_LISTS = _("The lists of {source} hold names, which match nobody: {names}.")
    LIST_OPEN_IDS = _("Feishu's lists hold open_ids. Have the person write to the bot, then allow them in the panel.")
