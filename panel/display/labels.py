"""The labels of things that are stored under a technical name: webhooks' events, tools, rules and prompts."""

from collections.abc import Iterable

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from policy.schema import DEFAULT_RULES, Policy

_EVENTS = {
    "issues": _("Issue"),
    "issue_comment": _("Comment"),
    "pull_request": _("Pull request"),
    "pull_request_review": _("Review of a pull request"),
    "pull_request_review_comment": _("Inline comment"),
    "check_run": _("CI check"),
    "check_suite": _("CI check"),
    "status": _("CI check"),
    "workflow_run": _("Workflow run"),
    "push": _("Push"),
    "ping": _("Test of the webhook"),
    "repository": _("Repository"),
    "installation": _("Installation of the App"),
    "installation_repositories": _("Installation of the App"),
    "im.message.receive_v1": _("Chat message"),
}
TOOLS = {
    "shell": _("Run a command"),
    "job": _("Attend to a running command"),
    "read_file": _("Read a file"),
    "write_file": _("Write a file"),
    "edit_file": _("Edit a file"),
    "delegate": _("Ask a sub-agent"),
    "load_skill": _("Load a skill"),
    "remember": _("Keep a lesson"),
    "publish": _("Publish the commits"),
    "acknowledge": _("Acknowledge the request"),
    "reply": _("Reply"),
    "review": _("Review the pull request"),
    "resolve_review_thread": _("Resolve a review thread"),
    "report": _("Report"),
    "hand_back": _("Hand a message back"),
    "follow": _("Follow a Thread"),
    "unfollow": _("Unfollow a Thread"),
    "read_thread": _("Read a Thread"),
    "search_threads": _("Search the Threads"),
    "read_checks": _("Read the checks"),
    "rerun_check": _("Rerun a check"),
}
PROMPT_PARTS = {
    "worker": _("The worker"),
    "ticket_scope": _("What the worker may decide"),
    "messages": _("Messages to the worker"),
    "lessons": _("Which lessons to keep"),
    "delivery": _("Commits and pull requests"),
    "reviewing": _("Reviewing a pull request"),
    "communication": _("How the worker writes"),
    "outside_agent": _("An agent of your own"),
    "delegate": _("A sub-agent"),
    "compaction": _("The summary of a long history"),
    "routing": _("The Eval of a request"),
    "stop_check": _("The check for a stop"),
    "assessment": _("The Eval of a message that asks nobody"),
    "material": _("The material of an Eval"),
}
_DEFAULT_RULE_NAMES = {"Copy fixes": _("Copy fixes"), "Visual fixes": _("Visual fixes")}


def of_event(event: str) -> str:
    if event in _EVENTS:
        return str(_EVENTS[event])
    return gettext("Another event (%(name)s)") % {"name": event.replace("_", " ").replace(".", " ")}


def of_tool(name: str) -> str:
    """An outside agent has tools of its own, which go by the names that it gave them."""
    return str(TOOLS.get(name, name))


def of_rules(ids: Iterable[str], policy: Policy) -> str:
    """A rule that the team has removed goes by the id that they gave it."""
    names = {rule.id: rule.name for rule in (*DEFAULT_RULES, *policy.rules)}
    return ", ".join(of_rule_named(names.get(each, each)) for each in ids)


def of_rule_named(name: str) -> str:
    return str(_DEFAULT_RULE_NAMES.get(name, name))
