"""The configuration that points an installation at the stand-ins."""

from superagent.demo.standins.github import GitHub
from superagent.demo.standins.model import ScriptedModel


def github_tables(github: GitHub) -> str:
    """One Source, `acme/widgets`, where only alice may start work."""
    return f"""
[github.main]
api_url = "{github.url}"
token = "{github.token}"
login = "{github.agent.login}"
webhook_secret = "{github.webhook_secret}"
poll_seconds = 0

[sources.widgets]
kind = "github"
account = "main"
repository = "acme/widgets"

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
