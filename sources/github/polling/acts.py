"""Labels, assignments and new titles, from a repository's issue events."""

from pydantic import BaseModel

from sources.github.payloads.events import Handover, Scene
from sources.github.payloads.objects import Issue, Moment, RepositoryName, User, actor_of, is_account
from superagent.config.text import Text
from superagent.core.ports.events import Event


class _Label(BaseModel):
    name: Text = ""


class _Rename(BaseModel):
    to: Text = ""


class Act(BaseModel):
    id: int
    event: Text = ""
    created_at: Moment
    issue: Issue | None = None
    actor: User | None = None
    label: _Label | None = None
    assignee: User | None = None
    assigner: User | None = None
    rename: _Rename | None = None


def event_of(act: Act, repository: RepositoryName, *, login: str, label: str) -> Event | None:
    # For an assignment GitHub may give the assignee as the actor.
    sender = act.assigner or act.actor
    if not act.issue or is_account(sender, login):
        return None
    scene = Scene(repository, act.issue, act.issue.scope, login)
    match act.event:
        case "labeled" if label and act.label and act.label.name.casefold() == label.casefold():
            return scene.handed_over(Handover.LABELLED, actor_of(sender), act.created_at)
        case "assigned" if is_account(act.assignee, login):
            return scene.handed_over(Handover.ASSIGNED, actor_of(sender), act.created_at)
        case "renamed" if act.rename and act.rename.to == act.issue.title:
            return scene.edited(act.issue, actor_of(sender))
    return None
