"""Which Tickets a search names: by a Thread or a pull request of theirs, a branch, their name, or a commit."""

import re
from urllib.parse import unquote

from django.db.models import Max, Q

from panel.display.paging import WINDOW
from superagent.core.effects.models import Effect, Purpose
from superagent.core.threads.models import Thread
from superagent.core.tickets.models import BRANCH_PREFIX, PullRequest, Subscription, Ticket

MOST_NAMED = 10
_BRANCH_LINK = re.compile(r"/(?:tree|blob|commits|pull/new|compare)/(?:[^?#]*?\.{2,3})?(?P<path>[^?#]+)")
_BEFORE_A_BRANCH = re.compile(r"^(?:refs/heads/|(?:refs/remotes/)?origin/|[\w.-]+:)")
_COMMIT = re.compile(r"(?:^|/commits?/)(?P<sha>[0-9a-f]{7,64})(?!\w)")


def named_by(words: str, threads: list[Thread]) -> list[int]:
    """Returns the ids of the latest such Tickets. `threads` are the stored Threads that the words name."""
    ids: set[int | None] = set()
    if threads:
        ids.update(PullRequest.objects.filter(thread__in=threads).values_list("ticket", flat=True))
        ids.update(Subscription.objects.filter(thread__in=threads, own=True).values_list("ticket", flat=True))
    elif " " not in (word := unquote(words).strip("<>`'\"")) and word.isprintable():
        ids.update(_by_branch(word), _by_commit(word.lower()))
    return sorted(filter(None, ids), reverse=True)[:MOST_NAMED]


def _by_branch(word: str) -> list[int]:
    """A link does not show where its branch ends and a file's path begins, so each beginning is tried."""
    link = _BRANCH_LINK.search(word) if "://" in word or word.count("/") > 3 else None
    parts = _BEFORE_A_BRANCH.sub("", link["path"] if link else word).split("/")
    names = {"/".join(parts[:end]) for end in (range(1, len(parts) + 1) if link else [len(parts)])} - {""}
    branches = names | {f"{BRANCH_PREFIX}{name}" for name in names}
    own_names = {name.lower().removeprefix(BRANCH_PREFIX) for name in names}
    having = Q(name__in=own_names) | Q(branch__in=branches) | Q(pull_branch__in=names)
    return list(Ticket.objects.filter(having).order_by("-id").values_list("id", flat=True)[:MOST_NAMED])


def _by_commit(word: str) -> list[int | None]:
    """Finds any pull request's head, and the commits of the latest pushes, which no index has."""
    if not (found := _COMMIT.search(word)):
        return []
    heads = PullRequest.objects.filter(head_sha__gte=found["sha"], head_sha__lt=f"{found['sha']}g")
    latest = Effect.objects.filter(id__gt=(Effect.objects.aggregate(last=Max("id"))["last"] or 0) - WINDOW)
    pushes = latest.filter(purpose=Purpose.PUBLICATION, payload__sha__startswith=found["sha"])
    return [*heads.values_list("ticket", flat=True), *pushes.values_list("ticket_id", flat=True)]
