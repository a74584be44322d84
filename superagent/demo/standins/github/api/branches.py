"""The route that gives one branch, and says whether it is protected."""

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github.api import lookups
from superagent.demo.standins.github.git import rulesets
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

routes = Routes()


@routes.on("GET", lookups.REPO + "/branches/(?P<name>.+)")
def get_branch(site: Site, request: Request, repo: str, name: str) -> Response:
    repository = lookups.repository(site, repo)
    if not (sha := repository.bare.heads().get(name)):
        raise Refusal(404, "Branch not found")
    url, protected = f"{repository.url}/branches/{name}", rulesets.is_protected(repository, name)
    protection = {"protected": protected, "protection": {"enabled": protected}, "protection_url": f"{url}/protection"}
    links = {"self": url, "html": f"{repository.html_url}/tree/{name}"}
    return Response.of({"name": name, "commit": _commit(repository, sha), "_links": links, **protection})


def _commit(repository: Repository, sha: str) -> Json:
    """Returns the JSON of a commit, whose author and committer are tied to no account."""
    tree, parents, message = repository.bare.git("log", "-1", "--format=%T%n%P%n%B", sha).split("\n", 2)
    url, nobody = f"{repository.url}/commits/{sha}", dict.fromkeys(("author", "committer"))
    inner = {"message": message.strip(), "tree": {"sha": tree, "url": f"{repository.url}/git/trees/{tree}"}}
    return {
        "sha": sha,
        "node_id": f"C_{sha}",
        "url": url,
        "html_url": f"{repository.html_url}/commit/{sha}",
        "comments_url": f"{url}/comments",
        "commit": {"url": f"{repository.url}/git/commits/{sha}", "comment_count": 0, **inner, **nobody},
        "parents": [{"sha": each, "url": f"{repository.url}/commits/{each}"} for each in parents.split()],
        **nobody,
    }
