"""Labels, assignments and new titles, from a repository's issue events."""

from pydantic import AliasPath, BaseModel, Field

from sources.github.payloads.events import Handover, IssueContext
from sources.github.payloads.objects import Issue, Moment, RepositoryName, User, actor_of, is_account
from superagent.config.text import Text
from superagent.core.ports.events import Event


class IssueEvent(BaseModel):
    id: int
    event: Text = ""
    created_at: Moment
    issue: Issue | None = None
    actor: User | None = None
    label: Text = Field("", validation_alias=AliasPath("label", "name"))
    assignee: User | None = None
    assigner: User | None = None
    new_title: Text | None = Field(None, validation_alias=AliasPath("rename", "to"))


def event_of(act: IssueEvent, repository: RepositoryName, *, login: str, label: str) -> Event | None:
    # For an assignment GitHub may give the assignee as the actor.
    sender = act.assigner or act.actor
    if not act.issue or is_account(sender, login):
        return None
    context = IssueContext(repository, act.issue, act.issue.scope, login)
    match act.event:
        case "labeled" if label and act.label.casefold() == label.casefold():
            return context.handed_over(Handover.LABELLED, actor_of(sender), act.created_at)
        case "assigned" if is_account(act.assignee, login):
            return context.handed_over(Handover.ASSIGNED, actor_of(sender), act.created_at)
        case "renamed" if act.new_title == act.issue.title:
            return context.edited(act.issue, actor_of(sender))
    return None
