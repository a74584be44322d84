"""The label of each action. A route that takes a POST is recorded under its name, and needs a line here."""

from django.utils.translation import gettext_lazy as _

ACTIONS = {
    "configure": _("Change the configuration"),
    "keep-override": _("Keep an override"),
    "use-new-default": _("Use a new default"),
    "sign-in": _("Sign in"),
    "sign-out": _("Sign out"),
    "password": _("Change their password"),
    "set-password": _("Set a password"),
    "add-person": _("Add a person"),
    "set-role": _("Set a role"),
    "switch-off-person": _("Switch a person off"),
    "switch-on-person": _("Switch a person on"),
    "create-token": _("Create a token"),
    "revoke-token": _("Revoke a token"),
    "rotate-key": _("Change the secret key"),
    "forget-secrets": _("Forget unreadable secrets"),
    "probe": _("Test the set-up"),
    "end-first-run": _("Hide the checklist"),
    "sync": _("Sync an allowed list"),
    "rebuild": _("Rebuild an environment"),
    "try-tests": _("Try the tests"),
    **dict.fromkeys(["retire-lesson", "lesson-retire"], _("Retire a lesson")),
    "requests": _("Make a request"),
    "reply": _("Reply"),
    "stop": _("Stop"),
    "retry": _("Retry"),
    "allow-host": _("Allow a host"),
    "allow-sender": _("Allow a sender"),
    "dismiss-unsent": _("Dismiss"),
    "dismiss-delivery": _("Dismiss"),
    "evaluate": _("Evaluate again"),
    "release": _("Release"),
    "dismiss": _("Dismiss"),
    "review": _("Review a Decision"),
    "replay": _("Replay"),
    "pause": _("Pause"),
    "resume": _("Resume"),
    "restore": _("Restore a backup"),
    "preview": _("Open a preview"),
    "review-judge": _("Review a Decision"),
    "review-undo": _("Undo a review"),
    "review-start": _("Start now"),
    "start": _("Start now"),
    "backtest": _("Start a backtest"),
    "rerun": _("Start a rerun"),
    "stop-trial": _("Stop a Trial"),
    "start-rehearsal": _("Start a rehearsal"),
    "stop-rehearsal": _("Stop a rehearsal"),
    "continue-rehearsal": _("Go on with a rehearsal"),
    **dict.fromkeys(["github-app", "github-app-created"], _("Connect GitHub")),
    "github-app-sources": _("Choose repositories"),
    # The admin's routes go by their names only when they are refused. Otherwise the operation writes the entry.
    **dict.fromkeys(["policy", "prompts", "models", "execution", "registries"], _("Change the configuration")),
    **dict.fromkeys(["source", "account", "provider", "settle-default"], _("Change the configuration")),
    **dict.fromkeys(["new-source", "new-account", "new-provider"], _("Change the configuration")),
    **dict.fromkeys(["remove-account", "remove-provider"], _("Change the configuration")),
    **dict.fromkeys(["policy-version", "prompts-version"], _("Restore a version")),
    "people": _("Add a person"),
    "person": _("Change a person's access"),
    "tokens": _("Create a token"),
}
RESOURCES = ("ticket", "trigger", "delivery", "decision", "message", "setup")
# What is left is a form that was sent to a page that takes none.
OTHER = _("Send a form")


def label_of(action: str) -> object:
    """The API's routes have their resource in front, as in `ticket-stop`."""
    resource, _dash, rest = action.partition("-")
    return ACTIONS.get(action) or ACTIONS.get(rest if resource in RESOURCES else "", OTHER)
