"""A read that shows whether a Source's app works."""

from sources.feishu.client.api import Api
from sources.feishu.payloads.objects import BotInfo
from sources.feishu.settings import settings_of


def bot_name(source: str) -> str:
    bot = Api(settings_of(source)).get(BotInfo, "bot/v3/info")
    return bot.name or bot.open_id
