"""Check runs, commit statuses and job logs."""

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github.api import lookups, pages
from superagent.demo.standins.github.ci import CheckRun
from superagent.demo.standins.github.rest import shapes
from superagent.demo.standins.github.site import Site
from superagent.demo.standins.server import Routes

COMMIT = lookups.REPO + "/commits/(?P<sha>[^/]+)"
LOGS = "/_logs/"

routes = Routes()


@routes.on("GET", COMMIT + "/check-runs")
def list_runs(site: Site, request: Request, repo: str, sha: str) -> Response:
    ci = lookups.repository(site, repo).ci
    return pages.page(site, request, [run for run in ci.runs.values() if run.sha == sha], ci.shape, key="check_runs")


@routes.on("GET", COMMIT + "/status")
def combined_status(site: Site, request: Request, repo: str, sha: str) -> Response:
    """With no status at all, the state is pending."""
    repository = lookups.repository(site, repo)
    statuses = [each for (commit, _), each in repository.ci.statuses.items() if commit == sha]
    states, url = {each["state"] for each in statuses}, f"{repository.url}/commits/{sha}"
    state = "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending"
    about = {"sha": sha, "repository": shapes.repository(repository), "commit_url": url, "url": f"{url}/status"}
    return pages.page(site, request, statuses, dict, key="statuses", **about, state=state)


@routes.on("GET", lookups.REPO + r"/check-runs/(?P<id>\d+)/annotations")
def list_annotations(site: Site, request: Request, repo: str, id: str) -> Response:
    run = _run(site, repo, id)
    annotations = [
        {
            "path": path,
            "message": message,
            "annotation_level": "failure",
            "blob_href": f"{site.url}/{repo}/blob/{run.sha}/{path}",
            **dict.fromkeys(("start_line", "end_line"), line),
            **dict.fromkeys(("start_column", "end_column", "title", "raw_details")),
        }
        for path, line, message in run.annotations
    ]
    return pages.page(site, request, annotations, dict)


@routes.on("GET", lookups.REPO + r"/actions/jobs/(?P<id>\d+)/logs")
def redirect_to_log(site: Site, request: Request, repo: str, id: str) -> Response:
    run = _run(site, repo, id)
    if run.log is None:
        raise Refusal(404, "Not Found")
    return Response(302, headers={"Location": f"{site.url}{LOGS}{run.signature}"})


def serve_log(site: Site, request: Request) -> Response:
    """Serve a job's log as the storage host does, which takes the signed address and refuses any other credential."""
    with site.lock:
        runs = [run for repository in site.repositories.values() for run in repository.ci.runs.values()]
    log = next((run.log for run in runs if request.path == LOGS + run.signature), None)
    if log is None or "Authorization" in request.headers:
        raise Refusal(403, "Server failed to authenticate the request.")
    return Response(200, log.encode(), {"Content-Type": "text/plain"})


def _run(site: Site, repo: str, id: str) -> CheckRun:
    return lookups.first_or_404(run for run in lookups.repository(site, repo).ci.runs.values() if run.id == int(id))
