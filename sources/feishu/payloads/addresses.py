"""A Thread's key, and a message's address. The address opens the chat; its fragment says which message is meant."""

from urllib.parse import quote, urlsplit

from sources.feishu.settings import FeishuSettings


def thread_key(chat: str, root: str = "") -> str:
    """Without a root, returns the key of the chat itself, which is the prefix of all its Threads' keys."""
    return f"{chat}/{root}"


def chat_and_root(key: str) -> tuple[str, str]:
    chat, _, root = key.partition("/")
    return chat, root


def chat_url(settings: FeishuSettings, chat: str) -> str:
    is_lark = (urlsplit(settings.domain).hostname or "").endswith("larksuite.com")
    return f"https://applink.{'larksuite.com' if is_lark else 'feishu.cn'}/client/chat/open?openChatId={quote(chat)}"


def message_url(settings: FeishuSettings, chat: str, topic: str, message: str) -> str:
    return f"{chat_url(settings, chat)}#{topic}/{message}"


def topic_and_message(url: str) -> tuple[str, str]:
    topic, _, message = url.partition("#")[2].partition("/")
    return topic, message
