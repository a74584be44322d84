"""Looking up what the settings and the events leave out: who the bot is, and what people are called."""

from sources.feishu import deliveries, people
from sources.feishu.api import Api
from sources.feishu.bot import Bot
from sources.feishu.objects import BotInfo
from superagent.core import polling
from superagent.core.connecting import remember


def connect(source: str) -> None:
    bot = Bot.of(source)
    if not bot.open_id:
        remember(source, bots={bot.settings.app_id: Api(bot.settings).get(BotInfo, "bot/v3/info").open_id})
        polling.catch_up(source)  # it had to wait for this
    deliveries.take_deferred(source)
    people.learn_names(bot)
