"""The configuration that points an installation at the stand-ins."""

from superagent.demo.standins.feishu import Chat, Feishu, Person
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.github.apps import App
from superagent.demo.standins.model import ScriptedModel


def github_tables(github: GitHub, *, every_issue: bool = False, poll_seconds: int = 0) -> str:
    """Returns the TOML of one Source, `acme/widgets`, where only alice may start work."""
    receiving = 'receive_all = ["issues"]\n' if every_issue else ""
    return f"""
[github.main]
api_url = "{github.url}"
token = "{github.token}"
login = "{github.agent.login}"
webhook_secret = "{github.webhook_secret}"
poll_seconds = {poll_seconds}

[sources.widgets]
kind = "github"
account = "main"
repository = "acme/widgets"
{receiving}
[policy.sources.widgets]
allowed = ["alice"]
"""


def model_table(model: ScriptedModel) -> str:
    return f"""
[models.default]
provider = "openai-compatible"
name = "scripted"
base_url = "{model.url}/v1"
api_key = "{model.api_key}"
"""


def app_table(app: App) -> str:
    """Returns the TOML that turns the account of `github_tables` into this App."""
    return f"""
[github.main]
token = ""
login = ""
app_id = {app.id}
private_key = '''{app.private_key}'''
"""


def feishu_tables(feishu: Feishu, chat: Chat, *allowed: Person) -> str:
    """Returns the TOML of a Source `chat`, which hears mentions in this chat and works on the Source `widgets`."""
    return f"""
[sources.chat]
kind = "feishu"
domain = "{feishu.url}"
app_id = "{feishu.app_id}"
app_secret = "{feishu.tenant.app_secret}"
verification_token = "{feishu.verification_token}"
works_on = "widgets"
chats = [{{ id = "{chat.id}" }}]
poll_seconds = 0

[policy.sources.chat]
allowed = {[person.id for person in allowed]}
"""


def encrypted_feishu_tables(feishu: Feishu, chat: Chat, *allowed: Person) -> str:
    """Turn Feishu's encryption on, and return `feishu_tables` with the key and the bot's id, which saves a call."""
    feishu.encrypt_key = "the app's encrypt key"
    keys = f'bot_open_id = "{feishu.bot.id}"\nencrypt_key = "{feishu.encrypt_key}"'
    return feishu_tables(feishu, chat, *allowed).replace("[sources.chat]", f"[sources.chat]\n{keys}")
