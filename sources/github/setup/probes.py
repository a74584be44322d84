"""The probes that show whether a GitHub Source's settings work."""

from collections.abc import Collection, Iterator
from urllib.parse import quote

import requests
from django.conf import settings
from pydantic import AliasPath, BaseModel, Field, RootModel

from policy import versions
from policy.schema import handle
from sources.github.causes import AccessCause
from sources.github.client.api import Api
from sources.github.client.failures import NotAccessible
from sources.github.connect import look_up_login
from sources.github.forge.others_pull_requests import Branch
from sources.github.payloads.objects import GitRepository, User, actor_of
from sources.github.settings import AccountSettings, account_named, settings_of
from sources.github.webhook.views import signature_of
from superagent.config.causes import Cause
from superagent.core.causes import ProbeCause
from superagent.core.ports.diagnostics import Grade, ProbeFinding, ProbeTopic
from superagent.core.ports.failures import Gone, OutsideError
from superagent.network_failures import explain

TIMEOUT_SECONDS = 10
_GRADES = {
    AccessCause.UNKNOWN_LOGINS: Grade.FAILED,
    AccessCause.ORGANIZATIONS_ARE_LISTED: Grade.FAILED,
    AccessCause.AGENT_IS_LISTED: Grade.WARNING,
    AccessCause.BOTS_ARE_LISTED: Grade.WARNING,
    AccessCause.KNOWN_LOGINS: Grade.OK,
}


class _Repository(BaseModel):
    permissions: dict[str, bool] = {}
    archived: bool = False


class _Tip(BaseModel):
    sha: str = Field("HEAD", validation_alias=AliasPath("commit", "sha"))


def access(source: str) -> Iterator[ProbeFinding]:
    """Probes access to the repository, as far as a read shows it: a token can be narrower than its account."""
    table, account = settings_of(source)
    try:
        repository = Api(account).get(_Repository, f"/repos/{table.repository}")
        login = look_up_login(account)
    except OutsideError as error:
        yield ProbeFinding(Grade.FAILED, Cause(ProbeCause.NOT_TRIED(source=source), error))
        return
    faults = []
    if account.login and handle(account.login) != handle(login):
        faults.append(AccessCause.WRONG_LOGIN(account=account.name, login=account.login, real=login))
    if not (account.poll_seconds or account.webhook_secret.get_secret_value()):
        faults.append(AccessCause.HEARS_NOTHING(account=account.name))
    if repository.archived:
        faults.append(AccessCause.ARCHIVED(repository=table.repository))
    elif not (account.app_id or repository.permissions.get("push", True)):  # an App gets no usable `permissions` here
        faults.append(AccessCause.READ_ONLY(login=login, repository=table.repository))
    yield from (ProbeFinding(Grade.FAILED, fault) for fault in faults)
    if not faults:
        yield ProbeFinding(Grade.OK, AccessCause.REACHED(login=login, repository=table.repository))


def allowed_list(source: str) -> Iterator[ProbeFinding]:
    """Probes each listed name. One that is surely a mistake fails, and one that is only of no use is a warning."""
    lists, account = versions.current().policy.of(source), settings_of(source)[1]
    if not lists.allowed:
        return
    names: dict[AccessCause, list[str]] = {}
    try:
        login = look_up_login(account)
        for name in lists.allowed:
            names.setdefault(_what_is(name, account, login, lists.bots), []).append(name)
    except OutsideError as error:
        yield ProbeFinding(Grade.FAILED, Cause(ProbeCause.NOT_TRIED(source=source), error))
        return
    if any(_GRADES[code] is Grade.FAILED for code in names):
        names.pop(AccessCause.KNOWN_LOGINS, None)
    for code, grade in _GRADES.items():
        if code in names:
            yield ProbeFinding(grade, code(source=source, names=", ".join(names[code]), login=names[code][0]))


def _what_is(name: str, account: AccountSettings, login: str, bots: Collection[str]) -> AccessCause:
    if name.removesuffix("[bot]") in {handle(login), handle(account.login)}:
        return AccessCause.AGENT_IS_LISTED
    try:
        user = Api(account).get(User, f"/users/{quote(name, safe='')}")
    except Gone:
        return AccessCause.UNKNOWN_LOGINS
    if user.type == "Organization":
        return AccessCause.ORGANIZATIONS_ARE_LISTED
    return AccessCause.BOTS_ARE_LISTED if name in bots or actor_of(user).is_bot else AccessCause.KNOWN_LOGINS


def protection(source: str) -> Iterator[ProbeFinding]:
    api = Api(settings_of(source)[1])
    try:
        branch = api.get(GitRepository, api.path).default_branch
        is_protected = api.get(Branch, f"{api.path}/branches/{quote(branch)}").protected
    except OutsideError as error:
        yield ProbeFinding(Grade.WARNING, f"{source}: it cannot be read, so look at the repository's settings. {error}")
        return
    if is_protected:
        yield ProbeFinding(Grade.OK, f"{source}: {branch} is protected.")
    else:
        remedy = "The agent never pushes to it, but its credentials could. Require pull requests there."
        yield ProbeFinding(Grade.WARNING, f"{source}: {branch} is not protected. {remedy}")


def checks(source: str) -> Iterator[ProbeFinding]:
    """Probes which results of CI the account can read. A gap is only a warning, as the rest of the work goes on."""
    api = Api(settings_of(source)[1])
    try:
        branch = api.get(GitRepository, api.path).default_branch
        tip = api.find(_Tip, f"{api.path}/branches/{quote(branch)}")
        commit = f"commits/{quote(tip.sha if tip else branch, safe='')}"
        sees = [_may_read(api, path) for path in (f"{commit}/check-runs", "actions/runs", f"{commit}/status")]
    except OutsideError as error:
        yield ProbeFinding(Grade.WARNING, f"{source}: it was not tried. {error}")
        return
    check_runs, actions, statuses = sees
    gaps = []
    if not check_runs:
        effect = "only GitHub Actions and commit statuses are seen" if actions else "a red check run wakes nobody"
        gaps.append(f"The account cannot read check runs (Checks: read), so {effect}.")
        gaps.append("No fine-grained token can: use an App, or a classic token with `repo`.")
    if not actions:
        gaps.append("The account cannot read workflow runs or their logs. Give it Actions: read.")
    if not statuses:
        gaps.append("The account cannot read commit statuses. Give it Commit statuses: read.")
    found = " ".join(gaps) or "Check runs, workflow runs and commit statuses can be read."
    yield ProbeFinding(Grade.WARNING if gaps else Grade.OK, f"{source}: {found}")


def _may_read(api: Api, path: str) -> bool:
    try:
        api.get(RootModel[object], f"{api.path}/{path}", per_page="1")
    except (Gone, NotAccessible):
        return False
    return True


PROBES = {
    ProbeTopic.ACCESS: access,
    ProbeTopic.ALLOWED_LIST: allowed_list,
    ProbeTopic.PROTECTION: protection,
    ProbeTopic.CHECKS: checks,
}


def webhook(name: str) -> ProbeFinding:
    account = account_named(name)
    assert account, "an account is never removed"
    if secret := account.webhook_secret.get_secret_value():
        if not settings.PUBLIC_URL:
            return ProbeFinding(Grade.WARNING, f"{name}: it was not tried. Set SUPERAGENT_URL to the public address.")
        return _ping(f"{settings.PUBLIC_URL}/webhooks/github/{name}/", secret)
    if account.poll_seconds:
        return ProbeFinding(Grade.OK, f"{name}: there is none, and GitHub is polled every {account.poll_seconds} s.")
    return ProbeFinding(Grade.FAILED, f"{name}: nothing is heard. Set github.{name}.webhook_secret or poll_seconds.")


def _ping(url: str, secret: str) -> ProbeFinding:
    """Sends a ping signed as GitHub would. An answer shows that the address leads here, through any proxy."""
    body = b'{"zen": "superagent doctor"}'
    signature = signature_of(body, secret)
    headers = {"X-Hub-Signature-256": signature, "X-GitHub-Event": "ping", "Content-Type": "application/json"}
    remedy = "Start the web role, and check SUPERAGENT_URL and the proxy in front of it."
    try:
        reply = requests.post(url, body, headers=headers, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    except requests.RequestException as error:
        why = explain(error, url) or f"{url} gave no answer ({type(error).__name__}). {remedy}"
        return ProbeFinding(Grade.FAILED, why)
    if reply.status_code != 200 or '"outcome"' not in reply.text:
        return ProbeFinding(Grade.FAILED, f"{url} answered {reply.status_code}, and not as this installation. {remedy}")
    return ProbeFinding(Grade.OK, f"{url} took a signed ping from this machine.")
