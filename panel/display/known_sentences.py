"""The host's English that is stored as text, and is neither a Cause's sentence nor one of `wording`.

Rows keep a sentence after the code has stopped writing it, so none is ever removed from here.
"""

from superagent.config.fields import gettext_noop as _
from superagent.core.tickets.speech import wording

# These fill a gap in another sentence, and mean nothing alone.
PHRASES = [
    *wording.AgentFault,
    _("ran out of disk space"),
    _("took more than {seconds} s"),
    _("exited with {code}"),
    _("a merge"),
    _("text that is not UTF-8"),
    _("this change"),
    _("The new commits hold what looks like more than {count} secrets"),
    _("The new commits hold more than {size} MB"),
    _("{place} holds one of the configured secrets (`{name}`)"),
    _("{place} holds what looks like {kind}"),
    _("A commit's message"),
    _("A file's name"),
    _("a private key"),
    _("a GitHub token"),
    _("a GitLab token"),
    _("an AWS access key"),
    _("a Google API key"),
    _("a Slack token"),
    _("a Stripe key"),
    _("a model provider's key"),
    _("a package registry's token"),
    _("a Hugging Face token"),
]
NO_LONGER_WRITTEN = [
    _("The work has reached its spending limit of ${limit}. Reply here to allow as much again."),
    _("The work has reached its limit of {limit} tokens. Reply here to allow as much again."),
    _("The work has reached its limit of {limit} steps. Reply here to allow as much again."),
]
OF_THE_SOURCES = [
    _("GitHub answered {status}: {said}"),
    _("GitHub answered {status}: {said}. It was deleted, or the agent's account has no access to it."),
    _("GitHub pointed to an address outside {url}. Check the account's api_url."),
    _("GitHub did not take the write ({said}). Was the repository renamed?"),
    _("GitHub's reply was not what its API describes."),
    _("The GitHub account's token or private key must be entered again."),
    _("The agent's GitHub login has not been looked up yet."),
    _("The issue has moved to another repository."),
    _("The review thread no longer exists."),
    _("The Source {source} no longer has the repository {repository}."),
    _("It no longer fails in that way, or someone else has rerun it."),
    _("Feishu answered {code}: {said}"),
    _("Feishu gave no token for this app_id and app_secret: {why}"),
    _("Feishu has more of this list, but did not say where it goes on."),
    _("The Feishu Source's app_secret must be entered again."),
    _("The answer is not Feishu's. Is the Source's domain right?"),
    _("The bot's open_id has not been looked up yet."),
    _("Too many messages are waiting for this chat."),
    _("Nothing was heard in this conversation."),
]
