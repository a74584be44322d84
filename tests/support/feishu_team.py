"""A `Team` adds a Feishu bot to a `world`. alice is on its allowed list, mallory is not, and both are in its group."""

from superagent.core.threads.models import Trigger
from superagent.demo.configuration import feishu_tables
from superagent.ops.configuration import config_change
from tests.support.world import configure


class Team:
    def __init__(self, feishu):
        self.feishu = feishu
        self.alice, self.mallory = feishu.person("alice"), feishu.person("mallory")
        self.group = feishu.group(self.alice, self.mallory)

    @property
    def tables(self):
        return feishu_tables(self.feishu, self.group, self.alice)

    def install(self, url=None):
        configure(self.tables)
        self.feishu.webhook_url = url and f"{url}/webhooks/feishu/chat/"
        return self

    def set(self, **keys):
        config_change.apply({"sources": {"chat": keys}}, author="test")

    def ask(self, text="@agent please fix the typo in the greeting"):
        """Nothing runs yet."""
        return self.group.say(self.alice, text)

    @property
    def said(self):
        return [message.text for message in self.group.said]


def trigger_of(message):
    return Trigger.objects.filter(key=message.id).first()
