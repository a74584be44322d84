"""Check runs and commit statuses, which GitHub keeps apart, as one list."""

from collections.abc import Iterator
from itertools import islice
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, BaseModel, Field, model_validator

from sources.github.client import refused_reads
from sources.github.client.api import PAGE_SIZE, Api
from sources.github.forge.job_logs import tail_of
from superagent.config.redaction import redact
from superagent.config.text import Text, shorten
from superagent.core.ports.checks import Check, CheckList, CheckState
from superagent.core.ports.failures import Gone, OutsideError, Refused

MOST_PAGES = 10
MOST_ANNOTATIONS = 30
STATES = {
    "success": CheckState.PASSED,
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), CheckState.FAILED),
    **dict.fromkeys(("", "pending", "action_required"), CheckState.PENDING),
}


class _Result(BaseModel):
    """A check run or a commit status. Only a check run has a name, an output and annotations."""

    id: int = 0
    name: Text = ""
    context: Text = ""
    outcome: Text = Field("", validation_alias=AliasChoices("conclusion", "state"))
    url: Text = Field("", validation_alias=AliasChoices("html_url", "target_url"))
    description: Text = ""
    title: Text = Field("", validation_alias=AliasPath("output", "title"))
    summary: Text = Field("", validation_alias=AliasPath("output", "summary"))
    text: Text = Field("", validation_alias=AliasPath("output", "text"))

    def check(self) -> Check:
        return Check(
            name=self.name or self.context,
            state=STATES.get(self.outcome, CheckState.SKIPPED),
            url=self.url,
            output="\n".join(filter(None, [self.description, self.title, self.summary, self.text])),
            handle=str(self.id) if self.name else "",
        )


class _Page(BaseModel):
    results: list[_Result] = Field([], validation_alias=AliasChoices("check_runs", "statuses"))

    @model_validator(mode="before")
    @classmethod
    def _or_empty(cls, body: object) -> object:
        """Read a body of another shape as empty, as a server may have only one of the two lists."""
        return body if isinstance(body, dict) else {}


class _Annotation(BaseModel):
    path: Text = ""
    start_line: int | None = None
    message: Text = ""


class GitHubChecks:
    def __init__(self, api: Api, source: str) -> None:
        self._api, self._source = api, source

    def of(self, sha: str) -> CheckList:
        found = CheckList([], [])
        for what, resource in (("check runs", "check-runs"), ("commit statuses", "status")):
            try:
                with refused_reads.remembered(self._source, resource):
                    found.checks.extend(self._read(f"{self._api.path}/commits/{quote(sha, safe='')}/{resource}"))
            except (Gone, Refused) as error:
                found.gaps.append(f"The {what} cannot be read. {error}")
        return found

    def details(self, check: Check, longest: int) -> str:
        if not check.handle:
            return ""
        annotations = shorten(redact(self._annotations(check.handle)), longest // 3)
        try:
            # A job of GitHub Actions has the id of its check run. Other services keep their logs themselves.
            address = self._api.location(f"{self._api.path}/actions/jobs/{check.handle}/logs")
            log = f"The end of its log:\n{tail_of(address, longest - len(annotations))}" if address else ""
        except OutsideError as error:
            log = f"Its log cannot be read. {error}"
        return "\n".join(filter(None, [annotations, log]))

    def _read(self, path: str) -> Iterator[Check]:
        for number in range(1, MOST_PAGES + 1):
            # Each page has the total in it, so none keeps its ETag when another appears behind it.
            results = self._api.get(_Page, path, per_page=str(PAGE_SIZE), page=str(number)).results
            yield from (each.check() for each in results)
            if len(results) < PAGE_SIZE:
                return

    def _annotations(self, run: str) -> str:
        found = islice(self._api.pages(_Annotation, f"{self._api.path}/check-runs/{run}/annotations"), MOST_ANNOTATIONS)
        try:
            return "\n".join(f"{each.path}:{each.start_line or 1}: {each.message}" for each in found)
        except OutsideError as error:
            return f"Its annotations cannot be read. {error}"
