"""What GitHub Sources tell people who set them up or search for a message. Only probes load PyGithub."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.translation import gettext_lazy as _

from sources.github import repository_identity
from sources.github.causes import AccessCause, EventCause
from sources.github.settings import AccountSettings, as_configured
from superagent.config import store
from superagent.core.ports.diagnostics import Diagnostics, NamedThread, ProbeFinding, ProbeTopic

_REPOSITORY = r"(?P<repository>[\w-]{1,100}/[\w.-]{1,100})"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
# Any host matches, as GitHub's web address cannot be told from that of its API.
_LINK = re.compile(
    rf"/{_REPOSITORY}/(?:issues|pull)/{_NUMBER}(?!\w)[^#\s]*(?:#(?P<anchor>[\w-]+))?", re.ASCII | re.IGNORECASE
)
_SHORT = re.compile(rf"(?:{_REPOSITORY} ?#|(?P<name>[\w.-]{{1,100}}) ?#|#?){_NUMBER}", re.ASCII)


class GitHubDiagnostics(Diagnostics):
    title = "GitHub"
    receiving_key = "receive_all"
    guided_setup = _("Create an App"), "github-app"
    repository_picker = "github-app-sources"
    advice = {
        EventCause.OTHER_LABEL: (_("Only the Source's label asks for work."), "sources.{source}.label"),
        EventCause.UNKNOWN_REPOSITORY: (_("Add a Source for the repository."), "sources"),
        EventCause.CI_NOT_RECEIVED: (_("To have failed runs assessed, add ci."), "{receiving}"),
    }
    never_requests = (EventCause.UNUSED_EVENT, EventCause.OWN_ACT, EventCause.OWN_EDIT)

    def probe(self, topic: ProbeTopic, source: str) -> Iterator[ProbeFinding]:
        from sources.github.setup.probes import PROBES

        return PROBES[topic](source)

    def probe_webhooks(self) -> Iterator[ProbeFinding]:
        from sources.github.setup.probes import webhook

        return map(webhook, store.current().names("github"))

    def connection_table(self, source: str, table: Mapping[str, Any]) -> str:
        return f"github.{table['account']}"

    def affects_hearing(self, source: str, table: Mapping[str, Any], key: str) -> bool:
        of_account = ("api_url", "token", "login", "app_id", "webhook_secret")
        own = (f"sources.{source}.{each}" for each in ("account", "repository", "enabled"))
        return key in {*own, *(f"github.{table['account']}.{each}" for each in of_account)}

    def how_to_mention(self, source: str, state: Mapping[str, Any]) -> str:
        table = as_configured(source)
        login = store.current().table(AccountSettings, "github", table.account).login or state.get("login")
        code = AccessCause.MENTION_HERE if login else AccessCause.MENTION_LATER
        return code(login=login, repository=table.repository)

    def threads_named(self, words: str, states: Mapping[str, dict[str, Any]]) -> list[NamedThread]:
        """Unlike `references`, this also finds Threads of a Source that is off, as that may be why nothing happened."""
        if not (found := _LINK.search(words) or _SHORT.fullmatch(words)):
            return []
        parts, number, anchor, threads = found.groupdict(), found["number"], "", []
        repository, short = (parts["repository"] or "").lower(), (parts.get("name") or "").lower()
        if re.fullmatch(r"(issuecomment-|pullrequestreview-|(discussion_)?r)\d+", given := parts.get("anchor") or ""):
            anchor = f"#discussion_{given}" if given.startswith("r") else f"#{given}"
        tables = store.current().document.get("sources", {})
        for source, state in states.items():
            known_as, names = _names(tables[source]["repository"], state)
            shorts = {"", source.lower(), *(name.partition("/")[2] for name in names)}
            if repository in names if repository else short in shorts:
                threads.append(NamedThread(f"{known_as.lower()}#{number}", f"{known_as}#{number}", source, anchor))
        unknown = f"{repository}#{number}"
        return threads if threads or not repository else [NamedThread(unknown, unknown, "", anchor)]


def _names(configured: str, state: dict[str, Any]) -> tuple[str, frozenset[str]]:
    """Returns the repository's name in Thread keys, and all the names that it has had."""
    known = repository_identity.in_state(state)
    if known and configured.lower() in known.names:
        return known.known_as, known.names
    return configured, frozenset([configured.lower()])
