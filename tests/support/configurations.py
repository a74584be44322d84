"""These are pieces of configuration: a whole valid file, further Sources, and another model provider."""

from tests.support.world import configure

GOOD = """
[models.default]
provider = "deepseek"
name = "deepseek-flash"
api_key = "sk-the-models-key"

[github.main]
token = "ghp_the_token"
login = "acme-agent"

[sources.widgets]
kind = "github"
account = "main"
repository = "acme/widgets"

[policy.sources.widgets]
allowed = ["alice"]
"""

SECRETS_SOURCE = """
[sources.secrets]
kind = "github"
account = "main"
repository = "acme/secrets"
[policy.sources.secrets]
allowed = ["alice"]
"""

CHAT_SOURCE = """
[sources.chat]
kind = "feishu"
domain = "http://feishu.invalid"
app_id = "cli_1"
app_secret = "the-app-secret"
verification_token = "the-verification-token"
works_on = "widgets"
chats = [{ id = "oc_1" }, { id = "oc_2", receive = "all" }]
"""


def use_provider(world, provider, name, path):
    configure(f'[models.default]\nprovider = "{provider}"\nname = "{name}"\nbase_url = "{world.model.url}{path}"')
