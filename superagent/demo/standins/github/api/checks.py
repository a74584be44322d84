"""Check runs, commit statuses, and the jobs of workflow runs with their logs and reruns."""

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github import workflows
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


@routes.on("GET", lookups.REPO + r"/actions/runs/(?P<id>\d+)/jobs")
def list_jobs(site: Site, request: Request, repo: str, id: str) -> Response:
    ci, run = lookups.repository(site, repo).ci, _workflow_run(site, repo, id)
    return pages.page(site, request, [job for job in ci.runs.values() if job.within is run], ci.job_shape, key="jobs")


@routes.on("POST", lookups.REPO + r"/actions/jobs/(?P<id>\d+)/rerun")
def rerun_job(site: Site, request: Request, repo: str, id: str) -> Response:
    job = _run(site, repo, id)
    if not job.conclusion or (job.within and not job.within["conclusion"]):
        raise Refusal(403, "The workflow run containing this job is already running")
    lookups.repository(site, repo).ci.rerun(job)
    return Response.of({}, 201)


@routes.on("POST", lookups.REPO + r"/actions/runs/(?P<id>\d+)/rerun")
def rerun_workflow(site: Site, request: Request, repo: str, id: str) -> Response:
    run = _workflow_run(site, repo, id)
    if run["conclusion"] in {None, "startup_failure"}:
        raise Refusal(403, "This workflow run cannot be retried")
    workflows.restart_run(run)
    return Response.of({}, 201)


@routes.on("POST", lookups.REPO + r"/actions/runs/(?P<id>\d+)/rerun-failed-jobs")
def rerun_failed_jobs(site: Site, request: Request, repo: str, id: str) -> Response:
    """Cancelled jobs count as failed here."""
    ci, run = lookups.repository(site, repo).ci, _workflow_run(site, repo, id)
    if not run["conclusion"]:
        raise Refusal(403, "This workflow is already running")
    ci.rerun(*(job for job in ci.runs.values() if job.within is run and job.conclusion in {"failure", "cancelled"}))
    return Response.of({}, 201)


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


def _workflow_run(site: Site, repo: str, id: str) -> Json:
    return lookups.first_or_404(run for run in lookups.repository(site, repo).workflow_runs if run["id"] == int(id))


def _run(site: Site, repo: str, id: str) -> CheckRun:
    return lookups.first_or_404(run for run in lookups.repository(site, repo).ci.runs.values() if run.id == int(id))
