"""Working out, from a post as a poll finds it, whether it is a new request or has been edited."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sources.github.client.api import Api
from sources.github.payloads.agent_posts import is_the_agents
from sources.github.payloads.events import IssueContext
from sources.github.payloads.mentions import mentions
from sources.github.payloads.objects import Post
from sources.github.polling.cursor import Window
from sources.github.webhook.edit_authors import Editors
from superagent.core import polling
from superagent.core.ports.events import Event
from superagent.core.threads.models import Source, Thread
from superagent.core.threads.thread_store import is_stored


@dataclass(frozen=True)
class PolledPost:
    context: IssueContext
    post: Post
    is_new: bool  # otherwise only an edit can matter


def events_of(api: Api, source: Source, polled: Sequence[PolledPost], window: Window) -> list[Event]:
    """Returns the posts' requests and edits. GitHub is asked for editors only where the answer can matter."""
    asking = [each for each in polled if _may_ask(source, each)]
    changed = [each for each in polled if _may_have_been_changed(source, each)]
    editors = Editors(api, list({each.post.node_id: each.post for each in (*asking, *changed)}.values()))
    if later := {each.post.node_id for each in (*asking, *changed) if editors.may_know_later(each.post)}:
        window.hold()
        asking, changed = ([each for each in some if each.post.node_id not in later] for some in (asking, changed))
    for each in polled:
        editors.refresh_body(each.post)
    requests = [editors.with_doubt(each.post, event) for each in asking for event in _request(each, editors, window)]
    return [*requests, *(event for each in changed for event in _edit(each, editors, window))]


def _may_ask(source: Source, seen: PolledPost) -> bool:
    context, post = seen.context, seen.post
    if is_the_agents(post, context.login):
        return False
    event = context.mention_added(post) if mentions(post.body, context.login) else context.created(post)
    return (seen.is_new or event.is_addressed) and not is_stored(source, event) and polling.is_wanted(source, event)


def _may_have_been_changed(source: Source, seen: PolledPost) -> bool:
    """Returns whether the post may have changed since a Ticket took its Thread: a stranger's edit may be withheld."""
    post = seen.post
    thread = Thread.objects.filter(source=source, key=seen.context.thread.key, taken_at__isnull=False).first()
    if not thread:
        return False
    # A post's times do not show an edit within its first second, but a stored version does.
    if seen.is_new and not post.may_be_edited and not thread.triggers.filter(url=post.html_url).exists():
        return False
    if (opening := thread.taken_opening) and (opening["url"], opening["text"]) == (post.html_url, post.body):
        return False
    return not thread.triggers.filter(url=post.html_url, text=post.body).exists()


def _request(seen: PolledPost, editors: Editors, window: Window) -> Iterator[Event]:
    context, post, history = seen.context, seen.post, editors.history(seen.post)
    if not (editors.editor_of(post) and mentions(post.body, context.login)):
        if seen.is_new:
            yield context.created(post)
    elif history:
        if (at := history.mentioned_at(context.login) or post.changed_at) >= window.since or seen.is_new:
            yield context.mention_added(post, at=max(at, post.created_at))
    # An issue's time moves with all that happens on it, so it does not show that an old issue's text has changed.
    elif post is not context.issue or post.created_at >= window.started_at:
        yield context.mention_added(post, at=post.created_at if seen.is_new else None)


def _edit(seen: PolledPost, editors: Editors, window: Window) -> Iterator[Event]:
    history, editor = editors.history(seen.post), editors.editor_of(seen.post)
    if not editor or editor.name.lower() == seen.context.login.lower():
        return
    if history and history.edited_at and history.edited_at < window.since:
        return
    # With no editor known, the agent's changes are its own, and a new message is held as a request in doubt.
    if history or not (seen.is_new or seen.post.is_by(seen.context.login)):
        yield seen.context.edited(seen.post, editor)
