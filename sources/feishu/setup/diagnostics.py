"""What Feishu Sources tell people who set them up or search for a message. Only the probe loads the SDK."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from sources.feishu.causes import FeishuCause
from sources.feishu.client import quota
from sources.feishu.payloads.objects import BotInfo
from sources.feishu.settings import settings_of
from superagent.core.ports.diagnostics import Diagnostics, Grade, ProbeFinding, ProbeTopic
from superagent.core.ports.failures import OutsideError


class FeishuDiagnostics(Diagnostics):
    title = _("Feishu")
    receiving_key = "chats"
    advice = {FeishuCause.OTHER_CHAT: (_("Add the chat, or set other_chats to mentions."), "{receiving}")}

    def affects_hearing(self, source: str, table: Mapping[str, Any], key: str) -> bool:
        return key in {f"sources.{source}.{each}" for each in ("domain", "app_id", "enabled")}

    def probe(self, topic: ProbeTopic, source: str) -> Iterator[ProbeFinding]:
        if topic is not ProbeTopic.ACCESS:
            return
        from sources.feishu.client.api import Api

        quota.end_wait(settings := settings_of(source))  # the plan may have been upgraded
        try:
            bot = Api(settings).get(BotInfo, "bot/v3/info")
            yield ProbeFinding(Grade.OK, f"{source}: Feishu knows the app as the bot {bot.name or bot.open_id}.")
        except quota.QuotaSpent as error:
            yield ProbeFinding(Grade.FAILED, f"{source}: {error} {FeishuCause.RAISE_THE_QUOTA()}")
        except OutsideError as error:
            yield ProbeFinding(Grade.FAILED, f"{source}: {error} Check domain, app_id and app_secret.")
