"""Looking up what the settings and the events leave out: who the bot is, and what people are called."""

from sources.feishu.client.api import Api
from sources.feishu.client.bot import Bot
from sources.feishu.names import lookup
from sources.feishu.payloads.objects import BotInfo
from sources.feishu.webhook import deliveries
from sources.webhooks import replay_deferred
from superagent.core import polling
from superagent.core.source_connection import store_state


def connect(source: str) -> None:
    bot = Bot.of(source)
    if not bot.open_id:
        store_state(source, bots={bot.settings.app_id: Api(bot.settings).get(BotInfo, "bot/v3/info").open_id})
        polling.catch_up(source)  # polling had to wait for the open_id
    replay_deferred(source, deliveries.replay)
    lookup.learn_names(bot)
