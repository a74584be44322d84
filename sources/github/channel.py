from collections import deque
from datetime import UTC, datetime, timedelta

from sources.github.api import TIMEOUT_SECONDS, Api
from sources.github.bodies import body_of, marker
from sources.github.identity import login_of
from sources.github.objects import Created, Post, User
from sources.github.settings import settings_of
from superagent.core.ports import Gone, Message, Outgoing, Reaction, Refused

REACTIONS = {Reaction.ACCEPTED: "eyes", Reaction.NOTED: "+1"}
CLOCK_MARGIN = timedelta(hours=1)


class GitHubChannel:
    """The conversation of one issue or pull request."""

    timeout_seconds: float = TIMEOUT_SECONDS

    def __init__(self, source: str, thread_key: str) -> None:
        repository, _, number = thread_key.partition("#")
        settings, self._account = settings_of(source)
        self._source = source
        self._api = Api(self._account)
        spelling = settings.repository if settings.repository.lower() == repository else repository
        self._repository = f"/repos/{spelling}"
        self._comments = f"{self._repository}/issues/{number}/comments"

    def send(self, message: Outgoing) -> str:
        return self._api.write(Created, "POST", self._comments, body=body_of(message, self._account)).html_url

    def find(self, message: Outgoing, since: datetime) -> str | None:
        login = login_of(self._source, self._account)
        earliest = (since - CLOCK_MARGIN).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for comment in self._api.pages(Post, self._comments, since=earliest):
            # Anyone can paste a marker.
            if marker(message) in comment.body and (comment.is_by(login) or self._is_by_tokens_owner(comment)):
                return comment.html_url
        return None

    def _is_by_tokens_owner(self, comment: Post) -> bool:
        """The configured login need not be the token's."""
        try:
            return comment.is_by(self._api.get(User, "/user").login)
        except (Gone, Refused):
            return False

    def react(self, handle: str, reaction: Reaction) -> None:
        self._api.write(Created, "POST", f"{self._repository}/{handle}/reactions", content=REACTIONS[reaction])

    def read(self, limit: int) -> list[Message]:
        return [comment.message for comment in deque(self._api.pages(Post, self._comments), maxlen=limit)]
