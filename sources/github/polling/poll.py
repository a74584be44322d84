"""One poll of one repository. Each list has its own position, so one that fails holds up no other and loses nothing."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile

from sources.github.client.agent_login import login_of
from sources.github.client.api import Api
from sources.github.payloads.events import IssueContext
from sources.github.payloads.objects import Issue, ListedComment
from sources.github.payloads.reviews import InlineComment, PullReview
from sources.github.polling import issue_events, posts
from sources.github.polling.cursor import Cursor, Window
from sources.github.polling.posts import PolledPost
from sources.github.settings import settings_of
from sources.github.webhook import default_branch_ci as ci
from sources.github.webhook import review_gathering
from superagent.core import intake, polling
from superagent.core.lessons import message_changes
from superagent.core.ports.events import Event
from superagent.core.ports.failures import Gone, OutsideError, Refused, RetryLater
from superagent.core.ports.source_kind import Polled
from superagent.core.threads.models import Source
from superagent.core.threads.thread_store import is_stored

LONGEST_RUN = timedelta(days=1)
# Without these lists no request is heard, so their refusal is a problem. A token need not read the others.
ESSENTIAL = ("issues", "comments")

RequestEvents = list[Event]


class Poll:
    def __init__(self, source: str) -> None:
        self._settings, account = settings_of(source)
        self._source = Source.objects.get(name=source)
        self._login = login_of(account)
        self._api = Api(account)
        self._repository = self._api.get(ci.CiRepository, self._api.path)
        self._issues: dict[int, Issue] = {}
        self._listed: dict[datetime, list[Issue]] = {}
        self._changed: set[str] = set()

    def run(self, started_at: datetime, stored: str) -> Polled:
        cursor = Cursor.model_validate_json(stored or "{}")
        lists: dict[str, Callable[[Window], Iterator[RequestEvents]]] = {
            "issues": self._openings,
            "comments": self._comments,
            "acts": self._acts,
            "reviews": self._reviews,
            "runs": self._runs,
        }
        found: list[RequestEvents] = []
        failure: OutsideError | None = None
        for name, read in lists.items():
            window = Window(cursor.marks.get(name), started_at)
            try:
                found += [request for request in read(window) if request]
            except OutsideError as error:
                if name in ESSENTIAL or isinstance(error, RetryLater):
                    failure = failure or error
            else:
                cursor.marks[name] = window.position
        self._take(found)
        return Polled(cursor.model_dump_json(), failure)

    def _take(self, found: list[RequestEvents]) -> None:
        for request in sorted(found, key=lambda events: (events[0].message.at, events[0].sequence)):
            wanted = (each for each in request if polling.is_wanted(self._source, each))
            if new := [each for each in wanted if not is_stored(self._source, each)]:
                intake.take_together(self._source, new)
        for key in sorted(self._changed):
            intake.schedule_reread(self._source, key)

    def _openings(self, window: Window) -> Iterator[RequestEvents]:
        polled = []
        for issue in self._updated(window):
            context = IssueContext(self._repository, issue, issue.scope, self._login)
            if window.is_news(issue.changed_at, issue.number, issue.body):
                polled.append(PolledPost(context, issue, is_new=issue.created_at >= window.since))
            is_news = window.is_news(issue.changed_at, issue.number, issue.state, issue.changed_at.timestamp())
            if is_news and (issue.scope == "pulls" or issue.state == "closed"):
                self._changed.add(context.thread.key)
        return self._heard(polled, window)

    def _comments(self, window: Window) -> Iterator[RequestEvents]:
        polled = []
        for comment in self._api.pages(ListedComment, f"{self._api.path}/issues/comments", **window.query):
            number = comment.issue_number
            if window.is_news(comment.changed_at, comment.id, comment.body) and (issue := self._issue(int(number))):
                context = IssueContext(self._repository, issue, "comments", self._login)
                polled.append(PolledPost(context, comment, is_new=comment.created_at >= window.since))
        return self._heard(polled, window)

    def _acts(self, window: Window) -> Iterator[RequestEvents]:
        newest_first = self._api.pages(issue_events.IssueEvent, f"{self._api.path}/issues/events")
        for act in takewhile(lambda act: act.created_at >= window.since, newest_first):
            event = issue_events.event_of(act, self._repository, login=self._login, label=self._settings.label)
            if window.is_news(act.created_at, act.id) and event:
                yield [event]

    def _reviews(self, window: Window) -> Iterator[RequestEvents]:
        """GitHub lists reviews only by pull request. A Ticket's pull request is read even if its time has not moved."""
        updated = {}
        for issue in self._updated(window):
            is_news = window.is_news(issue.changed_at, issue.number, issue.changed_at.timestamp())
            # A review in the very second of the last reading leaves the pull request's time as it was.
            if issue.scope == "pulls" and (is_news or issue.changed_at >= window.previous):
                updated[issue.number] = issue
        keys = polling.watched_pull_requests(self._source).values_list("thread__key", flat=True)
        here = f"{self._settings.repository.lower()}#"  # the Source may have had another repository
        watched = {int(key.removeprefix(here)) for key in keys if key.startswith(here)}
        for number in sorted(updated.keys() | watched):
            with suppress(Gone, Refused):
                yield from self._reviews_of(number, updated.get(number), window)

    def _reviews_of(self, number: int, updated: Issue | None, window: Window) -> Iterator[RequestEvents]:
        path = f"{self._api.path}/pulls/{number}"
        reviews = [each for each in self._api.pages(PullReview, f"{path}/reviews") if each.is_submitted]
        if not any(updated or each.created_at >= window.since for each in reviews):
            return
        context = IssueContext(self._repository, updated or self._api.get(Issue, path), "comments", self._login)
        comments = list(self._api.pages(InlineComment, f"{path}/comments"))
        edited = []
        for review in reviews:
            own = [each for each in comments if each.review_id == review.id]
            is_new = window.is_news(review.created_at, review.subject, moves=False)
            if is_new and any(polling.is_wanted(self._source, context.created(each)) for each in (review, *own)):
                events, is_better_later = review_gathering.events_of(self._api, self._source, context, [review, *own])
                if is_better_later:
                    window.hold()
                else:
                    yield events
            for comment in (each.submitted(review) for each in own):
                if window.is_news(comment.changed_at, comment.subject, comment.body, moves=False) and not is_new:
                    edited.append(PolledPost(context, comment, is_new=False))
        yield from self._heard(edited, window)

    def _runs(self, window: Window) -> Iterator[RequestEvents]:
        """Takes passed runs first, so that a failure that has been put right since starts nothing."""
        if not ci.is_heard(self._source.name):
            return iter(())
        query = {"branch": self._repository.default_branch, "status": "completed"}
        newest_first = self._api.pages(ci.Run, f"{self._api.path}/actions/runs", within="workflow_runs", **query)
        recent = takewhile(lambda run: run.created_at >= window.since - LONGEST_RUN, newest_first)
        runs = [run for run in recent if window.is_news(run.updated_at, run.html_url, run.conclusion)]
        for run in sorted(runs, key=lambda run: (run.conclusion != "success", run.run_number)):
            if run.is_on_default_branch(self._repository):
                ci.take(self._source, self._repository, run)
        return iter(())

    def _updated(self, window: Window) -> list[Issue]:
        if window.since not in self._listed:
            issues = list(self._api.pages(Issue, f"{self._api.path}/issues", state="all", **window.query))
            self._listed[window.since] = issues
            self._issues |= {issue.number: issue for issue in issues}
        return self._listed[window.since]

    def _issue(self, number: int) -> Issue | None:
        """Returns the issue, or None if it was deleted or transferred meanwhile."""
        if number not in self._issues:
            with suppress(Gone):
                if (issue := self._api.get(Issue, f"{self._api.path}/issues/{number}")).is_in(self._repository):
                    self._issues[number] = issue
        return self._issues.get(number)

    def _heard(self, polled: list[PolledPost], window: Window) -> Iterator[RequestEvents]:
        message_changes.suspect(self._source.name, {each.context.thread.key for each in polled})
        return ([event] for event in posts.events_of(self._api, self._source, polled, window))
