"""Finding the object that a part of a path names, or raising GitHub's 404."""

from collections.abc import Iterable
from typing import TypeVar

from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.github.issues import Comment, Issue, Pull
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import Site

REPO = r"/repos/(?P<repo>[^/]+/[^/]+)"
PULL = REPO + r"/pulls/(?P<number>\d+)"

T = TypeVar("T")


def repository(site: Site, repo: str) -> Repository:
    return first_or_404(each for name, each in site.repositories.items() if name == repo.lower())


def issue(site: Site, repo: str, number: str) -> Issue:
    return first_or_404(each for each in repository(site, repo).issues if each.number == int(number))


def pull(site: Site, repo: str, number: str) -> Pull:
    return first_or_404(each for each in repository(site, repo).pulls if each.number == int(number))


def comment(site: Site, repo: str, id: str) -> Comment:
    comments = (each for thread in repository(site, repo).issues for each in thread.comments)
    return first_or_404(each for each in comments if each.id == int(id))


def first_or_404(matches: Iterable[T]) -> T:
    for match in matches:
        return match
    raise Refusal(404, "Not Found")
