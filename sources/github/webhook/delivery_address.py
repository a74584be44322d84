"""Where a webhook's message is, so that a person can find the Delivery even if nothing else is stored."""

from contextlib import suppress

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from superagent.config.text import Text, shorten
from superagent.core.threads.models import Delivery

LONGEST_KEY = 300  # a Delivery's thread_key is indexed


class _Page(BaseModel):
    html_url: Text = ""


class _Issue(_Page):
    number: int


class _Named(BaseModel):
    name: Text = Field(validation_alias=AliasChoices("known_as", "full_name", "login"))


class _Located(BaseModel):
    repository: _Named
    issue: _Issue = Field(validation_alias=AliasChoices("issue", "pull_request"))
    comment: _Page | None = Field(None, validation_alias=AliasChoices("comment", "review"))
    sender: _Named | None = None


def note_address(delivery: Delivery, payload: object) -> None:
    with suppress(ValidationError):  # the webhook is about no issue and no pull request
        found = _Located.model_validate(payload)
        delivery.thread_key = shorten(f"{found.repository.name.lower()}#{found.issue.number}", LONGEST_KEY)
        delivery.url = (found.comment or found.issue).html_url
        delivery.sender = found.sender.name if found.sender else ""
