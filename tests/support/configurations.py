"""These are pieces of configuration: a whole valid file, further Sources, and another model provider."""

import tomli_w

from superagent.config.schema import PROVIDERS
from tests.support.world import configure

# A model of each provider that the stand-in imitates.
MODELS = {
    "alibaba": "qwen3-max",
    "anthropic": "claude-sonnet-5-5",
    "azure": "gpt-5",
    "bedrock": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "deepseek": "deepseek-flash",
    "google": "gemini-3-pro-preview",
    "moonshot": "kimi-k2.6",
    "ollama": "qwen3:8b",
    "openai": "gpt-6.1-sol",
    "openrouter": "anthropic/claude-sonnet-4.5",
    "llama.cpp": "local",
    "mistral": "mistral-large-latest",
    "vllm": "local",
}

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


def imitate(model, imitated, name="scripted", *, provider=None, **keys):
    """Have the stand-in behave as this provider, and configure it under its own name if it has one."""
    model.provider = imitated
    provider = provider or (imitated if imitated in PROVIDERS else "openai-compatible")
    table = {"provider": provider, "name": name, "base_url": model.base_url, "api_key": model.api_key, **keys}
    configure(tomli_w.dumps({"models": {"default": table}}))
