"""One Source's bot: its settings, and the ids by which Feishu names it."""

from dataclasses import dataclass
from typing import Self

from sources.feishu.settings import FeishuSettings, settings_of
from superagent.core.threads.models import Source


@dataclass(frozen=True)
class Bot:
    source: Source
    settings: FeishuSettings

    @classmethod
    def of(cls, source: str) -> Self:
        return cls(Source.objects.get(name=source), settings_of(source))

    @property
    def open_id(self) -> str:
        """The bot's open_id, which is empty until it is configured or has been looked up for this app."""
        return self.settings.bot_open_id or str(self.source.state.get("bots", {}).get(self.settings.app_id, ""))

    @property
    def ids(self) -> set[str]:
        """Both ids of the bot: events name it by its open_id, and the history by its app's id."""
        return {self.open_id, self.settings.app_id} - {""}
