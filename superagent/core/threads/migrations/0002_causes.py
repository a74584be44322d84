from django.db import migrations

from superagent.config.migrations._text_to_causes import text_to_causes

# The reasons for which the panel has advice, or which its search leaves out.
REASONS = {
    "the message does not address the agent": {"code": "not_addressed"},
    "no author added a mention of the agent": {"code": "no_mention_added"},
    "the issue or pull request is no Ticket's": {"code": "of_no_ticket"},
    "the Source {source} is switched off": {"code": "source_off"},
    "the agent's own message": {"code": "own_message"},
    "it is the agent's own message": {"code": "own_message"},
    "the agent's own act": {"code": "own_act"},
    "nobody but the agent changed any text": {"code": "own_edit"},
    "this kind of event is not used": {"code": "unused_event"},
    "no Source of this account has the repository {repository}": {"code": "unknown_repository"},
    "the label is not the agent's": {"code": "other_label"},
    "the Source does not receive `ci`": {"code": "ci_not_received"},
    'the chat {chat} is not among the Source\'s chats, and other_chats is "ignore"': {"code": "other_chat"},
}


class Migration(migrations.Migration):
    dependencies = [("threads", "0001_initial")]
    operations = text_to_causes("threads.Delivery", "reason", REASONS)
