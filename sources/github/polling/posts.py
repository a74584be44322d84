"""From a message as it stands now to what has happened to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sources.github.client.api import Api
from sources.github.payloads.events import Scene, is_the_agents
from sources.github.payloads.mentions import mentions
from sources.github.payloads.objects import Post
from sources.github.polling.cursor import Window
from sources.github.webhook.editors import Editors
from superagent.core import polling
from superagent.core.ports.events import Event
from superagent.core.threads.models import Source, Thread
from superagent.core.threads.thread_store import is_stored


@dataclass(frozen=True)
class Sighting:
    scene: Scene
    post: Post
    is_new: bool  # otherwise only an edit can matter


def events_of(api: Api, source: Source, sightings: Sequence[Sighting], window: Window) -> list[Event]:
    """GitHub is asked for editors only where the answer can matter."""
    asking = [each for each in sightings if _may_ask(source, each)]
    changed = [each for each in sightings if _may_have_been_changed(source, each)]
    editors = Editors(api, list({each.post.node_id: each.post for each in (*asking, *changed)}.values()))
    if later := {each.post.node_id for each in (*asking, *changed) if editors.may_know_later(each.post)}:
        window.hold()
        asking, changed = ([each for each in some if each.post.node_id not in later] for some in (asking, changed))
    for each in sightings:
        editors.catch_up(each.post)
    requests = [editors.vouched(each.post, event) for each in asking for event in _request(each, editors, window)]
    return [*requests, *(event for each in changed for event in _edit(each, editors, window))]


def _may_ask(source: Source, seen: Sighting) -> bool:
    scene, post = seen.scene, seen.post
    if is_the_agents(post, scene.login):
        return False
    event = scene.mention_added(post) if mentions(post.body, scene.login) else scene.created(post)
    return (seen.is_new or event.is_addressed) and not is_stored(source, event) and polling.is_wanted(source, event)


def _may_have_been_changed(source: Source, seen: Sighting) -> bool:
    """Since a Ticket took its Thread, from when on a stranger's edit may have to be withheld."""
    post = seen.post
    thread = Thread.objects.filter(source=source, key=seen.scene.thread.key, taken_at__isnull=False).first()
    if not thread:
        return False
    # Its times do not show an edit within its first second, but a stored version does.
    if seen.is_new and not post.may_be_edited and not thread.triggers.filter(url=post.html_url).exists():
        return False
    if (opening := thread.taken_opening) and (opening["url"], opening["text"]) == (post.html_url, post.body):
        return False
    return not thread.triggers.filter(url=post.html_url, text=post.body).exists()


def _request(seen: Sighting, editors: Editors, window: Window) -> Iterator[Event]:
    scene, post, history = seen.scene, seen.post, editors.history(seen.post)
    if not (editors.editor_of(post) and mentions(post.body, scene.login)):
        if seen.is_new:
            yield scene.created(post)
    elif history:
        if (at := history.mentioned_at(scene.login) or post.changed_at) >= window.since or seen.is_new:
            yield scene.mention_added(post, at=max(at, post.created_at))
    # An issue's time moves with all that happens on it, so it does not show that an old one's text has changed.
    elif post is not scene.issue or post.created_at >= window.started_at:
        yield scene.mention_added(post, at=post.created_at if seen.is_new else None)


def _edit(seen: Sighting, editors: Editors, window: Window) -> Iterator[Event]:
    history, editor = editors.history(seen.post), editors.editor_of(seen.post)
    if not editor or editor.name.lower() == seen.scene.login.lower():
        return
    if history and history.edited_at and history.edited_at < window.since:
        return
    # With no editor known, the agent's changes are its own, and a new message is held as a request in doubt.
    if history or not (seen.is_new or seen.post.is_by(seen.scene.login)):
        yield seen.scene.edited(seen.post, editor)
