"""The `[sources.<name>]` tables of kind "feishu"."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from django.utils.translation import gettext
from pydantic import AfterValidator, Field

from superagent.config import store
from superagent.config.fields import Address, AnyCase, Table, names_in
from superagent.config.fields import gettext_noop as _
from superagent.config.schema import SourceSettings
from superagent.config.secrets import NO_SECRET, Secret

KIND = "feishu"
DIRECT = "direct"
OTHER_CHATS = "other_chats"


def _identifier(value: str) -> str:
    if not re.fullmatch(r"[^\s/#]{0,100}", value):
        raise ValueError(gettext("must be an id as Feishu gives it, like oc_5ad11d72, not a name or an address"))
    return value


Identifier = Annotated[str, AfterValidator(_identifier)]


class Chat(Table):
    id: Identifier = Field(
        min_length=1, title=_("Chat ID"), description=_("Starts with oc_. The group's settings in Feishu show it.")
    )
    receive: Annotated[Literal["mentions", "all"], AnyCase] = Field(
        "mentions", title=_("Receive"), description=_("Only mentions and their follow-ups, or all messages.")
    )
    works_on: str = Field(
        "",
        title=_("Works on"),
        description=_("The Source with this chat's repository, if it is not the bot's."),
        json_schema_extra=names_in("sources"),
    )


class FeishuSettings(SourceSettings):
    domain: Address = Field(
        "https://open.feishu.cn", title=_("Domain"), description=_("For Lark: https://open.larksuite.com")
    )
    app_id: Identifier = Field(
        min_length=1, title=_("App ID"), description=_("Starts with cli_. It is on the app's credentials page.")
    )
    app_secret: Secret = Field(NO_SECRET, title=_("App secret"), description=_("From the same page as the App ID."))
    transport: Annotated[Literal["webhook", "websocket"], AnyCase] = Field(
        "webhook", title=_("Transport"), description=_("The long connection (websocket) needs no public address.")
    )
    verification_token: Secret = Field(
        NO_SECRET, title=_("Verification token"), description=_("From the app's event settings. A webhook needs it.")
    )
    encrypt_key: Secret = Field(
        NO_SECRET, title=_("Encrypt key"), description=_("If the app has one. Webhooks must then be signed with it.")
    )
    bot_open_id: Identifier = Field("", title=_("The bot's open_id"), description=_("Looked up if left empty."))
    works_on: str = Field(
        min_length=1,
        title=_("Works on"),
        description=_("The Source in whose repository the work happens."),
        json_schema_extra=names_in("sources"),
    )
    chats: tuple[Chat, ...] = Field((), title=_("Chats"), description=_("The group chats in which the bot listens."))
    other_chats: Annotated[Literal["ignore", "mentions"], AnyCase] = Field(
        "ignore", title=_("Other chats"), description=_("Whether mentions count in groups that are not listed.")
    )
    alert_chat: Identifier = Field(
        "", title=_("Alert chat"), description=_("The ID of a chat that is told once about each new system problem.")
    )
    poll_seconds: int = Field(
        43_200,  # twice a day, so that what is found is not yet too old to start work
        ge=0,
        le=86_400,
        title=_("Seconds between catch-ups"),
        description=_(
            "Each costs one API call per chat. One also follows a restart or a reconnection. 0 turns all off."
        ),
    )

    form_sections = {
        _("Events"): ("transport", "verification_token", "encrypt_key", "bot_open_id", "poll_seconds"),
        _("Chats"): ("chats", "other_chats", "alert_chat"),
    }

    @property
    def needs_connection(self) -> bool:
        return self.enabled and self.transport == "websocket"

    def chat(self, chat_id: str) -> Chat | None:
        return next((chat for chat in self.chats if chat.id == chat_id), None)

    def workplaces(self) -> dict[str, str]:
        own = {f"chats[{number}].works_on": chat.works_on for number, chat in enumerate(self.chats) if chat.works_on}
        return {"works_on": self.works_on} | own

    def problems(self) -> Iterator[tuple[str, str]]:
        if not self.app_secret.get_secret_value():
            yield "app_secret", gettext("is required")
        if self.transport == "webhook" and not self.verification_token.get_secret_value():
            yield "verification_token", gettext('is required, unless transport is "websocket"')
        for number, chat in enumerate(self.chats):
            if chat.id in {DIRECT, OTHER_CHATS}:
                yield f"chats[{number}].id", gettext("must be a chat's id, like oc_5ad11d72")
            elif self.chat(chat.id) is not chat:
                yield f"chats[{number}].id", gettext("{id} is listed twice").format(id=chat.id)


def settings_of(source: str) -> FeishuSettings:
    return store.current().table(FeishuSettings, "sources", source)


def all_settings() -> dict[str, FeishuSettings]:
    stored = store.current()
    names = (name for name in stored.names("sources") if stored.document["sources"][name]["kind"] == KIND)
    return {name: stored.table(FeishuSettings, "sources", name) for name in names}


def long_connections() -> dict[str, object]:
    """Maps each Source that needs a long connection to a value that changes when it must connect again."""
    connected = {name: each for name, each in all_settings().items() if each.needs_connection}
    return {name: (each.domain, each.app_id, each.app_secret) for name, each in connected.items()}
