"""Events about a commit or a branch, which may concern a pull request without naming it."""

from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from superagent.config.text import Text

CHECK_EVENTS = ("check_run", "check_suite", "workflow_run")
# A webhook that was set up by hand may send this too.
_HEARD = (*CHECK_EVENTS, "workflow_job")


class _CheckEvent(BaseModel):
    """An event about a check. Checks of a fork list no pull request, so only the commit is used."""

    sha: Text = Field(validation_alias=AliasChoices(*(AliasPath(each, "head_sha") for each in _HEARD), "sha"))


class _Pushed(BaseModel):
    ref: Text


def checked_commit(event: str, payload: dict[str, Any]) -> str:
    """Returns the commit on which a check has ended, or "" for any other event."""
    has_ended = payload.get("action") == "completed" if event in _HEARD else event == "status"
    return _CheckEvent.model_validate(payload).sha if has_ended and payload.get("state") != "pending" else ""


def moved_branch(event: str, payload: dict[str, Any]) -> str:
    """Returns the branch that a push moved, or "". A pull request gets no event of its own when its base moves."""
    return _Pushed.model_validate(payload).ref.removeprefix("refs/heads/") if event == "push" else ""
