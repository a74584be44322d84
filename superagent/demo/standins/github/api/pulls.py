"""Pull requests between two branches of one repository, their review requests, and merging them."""

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github import merging
from superagent.demo.standins.github.api import lookups, pages, validation
from superagent.demo.standins.github.issues import Pull
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


@routes.on("GET", lookups.REPO + "/pulls")
def list_pulls(site: Site, request: Request, repo: str) -> Response:
    pulls = [pull for pull in _updated_repository(site, repo).pulls if _matches_query(pull, request.query)]
    if request.query.get("direction") != "asc":
        pulls.reverse()
    return pages.page(site, request, pulls, shapes.listed_pull)


@routes.on("POST", lookups.REPO + "/pulls")
def create_pull(site: Site, request: Request, repo: str) -> Response:
    repository, fields = _updated_repository(site, repo), request.json
    head, base = validation.text(fields, "head"), validation.text(fields, "base")
    title, body = validation.text(fields, "title", ""), validation.text(fields, "body", "")
    owner, _, branch = head.rpartition(":")
    if owner.lower() in ("", repository.owner.login.lower()):
        head = branch
    _check_branches(repository, head, base)
    _check_text(title, body)
    if fields.get("draft") and not repository.has_drafts:
        message = "Draft pull requests are not supported in this repository."
        raise validation.failed("PullRequest", "custom", message=message)
    pull = repository.add_pull(site.agent, title, body, head=head, base=base, draft=bool(fields.get("draft")))
    site.webhooks.send_later([pull.delivery])
    shape = pull.delivery.payload["pull_request"]
    return Response.of(shape, 201, {"Location": shape["url"]})


@routes.on("GET", lookups.PULL)
def get_pull(site: Site, request: Request, repo: str, number: str) -> Response:
    _updated_repository(site, repo)
    pull = lookups.pull(site, repo, number)
    return Response.of(shapes.pull(pull) | merging.mergeability(pull))


@routes.on("PATCH", lookups.PULL)
def update_pull(site: Site, request: Request, repo: str, number: str) -> Response:
    repository, pull, fields = _updated_repository(site, repo), lookups.pull(site, repo, number), request.json
    title, body = validation.text(fields, "title", pull.title), validation.text(fields, "body", pull.body)
    state = validation.text(fields, "state", pull.state)
    _check_text(title, body)
    if state not in ("open", "closed"):
        raise validation.malformed(f'{state} is not a member of ["open", "closed"].')
    if (pull.state, state) == ("closed", "open"):
        _check_branches(repository, pull.head, pull.base)
    site.webhooks.send_later(pull.edit(site.agent, title, body) + pull.set_state(state, site.agent))
    return Response.of(shapes.pull(pull))


@routes.on("POST", lookups.PULL + "/requested_reviewers")
def request_reviewers(site: Site, request: Request, repo: str, number: str) -> Response:
    pull = lookups.pull(site, repo, number)
    for reviewer in map(site.account, request.json.get("reviewers", [])):
        if reviewer == pull.user:
            raise Refusal(422, "Review cannot be requested from pull request author.")
        if reviewer not in pull.repository.collaborators:
            raise Refusal(422, "Reviews may only be requested from collaborators.")
        if reviewer not in pull.requested_reviewers:
            pull.requested_reviewers.append(reviewer)
    return Response.of(shapes.listed_pull(pull), 201)


@routes.on("PUT", lookups.PULL + "/merge")
def merge(site: Site, request: Request, repo: str, number: str) -> Response:
    pull = lookups.pull(site, repo, number)
    if request.json.get("sha", pull.head_sha) != pull.head_sha:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    if pull.state != "open" or merging.state_of(pull) not in ("clean", "unstable"):
        raise Refusal(405, "Pull Request is not mergeable")
    if pull.repository.protection.queue is not None:
        raise Refusal(405, "Changes must be made through the merge queue")
    site.webhooks.send_later(pull.merge(site.agent))
    return Response.of({"sha": pull.merge_commit_sha, "merged": True, "message": "Pull Request successfully merged"})


def _updated_repository(site: Site, repo: str) -> Repository:
    """Returns the repository, once its pull requests have followed any branch that was moved directly on disk."""
    repository = lookups.repository(site, repo)
    site.webhooks.send_later(repository.follow_branches(repository.owner))
    return repository


def _matches_query(pull: Pull, query: dict[str, str]) -> bool:
    owner, colon, branch = query.get("head", "").partition(":")
    # GitHub silently ignores a head that names no owner.
    if colon and (owner.lower(), branch) != (pull.head_repository.owner.login.lower(), pull.head):
        return False
    return query.get("state", "open") in ("all", pull.state) and query.get("base", pull.base) == pull.base


def _check_text(title: str, body: str) -> None:
    if not title.strip():
        raise validation.failed("Issue", "missing_field", field="title")
    for name, value, limit in (("title", title, validation.TITLE_LIMIT), ("body", body, validation.BODY_LIMIT)):
        if len(value) > limit:
            message = f"{name} is too long (maximum is {limit} characters)"
            raise validation.failed("Issue", "custom", field=name, message=message)


def _check_branches(repository: Repository, head: str, base: str) -> None:
    heads = repository.bare.heads()
    for name, branch in (("base", base), ("head", head)):
        if branch not in heads:
            raise validation.failed("PullRequest", "invalid", field=name)
    if any((pull.head, pull.base, pull.state) == (head, base, "open") for pull in repository.pulls):
        message = f"A pull request already exists for {repository.owner.login}:{head}."
    elif not repository.bare.commits_between(heads[base], heads[head]):
        message = f"No commits between {base} and {head}"
    elif not repository.bare.related(heads[base], heads[head]):
        message = f"The {head} branch has no history in common with {base}"
    else:
        return
    raise validation.failed("PullRequest", "custom", message=message)
