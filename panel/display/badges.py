"""The word and the tone for each state that a page shows, for `{% badge "stage" ticket.stage %}`."""

from django.utils.translation import gettext_lazy as _

from superagent.core.quality.models import Finding, Trial
from superagent.core.rehearsals.models import Case
from superagent.core.tickets.stage import Stage

_STAGE_TONES = {
    Stage.DELIVERY: "bad",
    Stage.ANSWER: "warn",
    Stage.REVIEW: "good",
    Stage.BLOCKED: "bad",
    Stage.FAILED: "bad",
    Stage.WORKING: "accent",
}
_TRIAL_TONES = {"running": "accent", "done": "good", "at_limit": "warn", "failed": "bad"}
_FINDING_TONES = {"would_accept": "accent", "better": "good", "worse": "bad", "still_wrong": "warn", "no_answer": "bad"}
_CASE_TONES = {"working": "accent", "resolved": "good", "unresolved": "bad", "unjudged": "warn"}

BADGES: dict[str, dict[str, tuple[object, str]]] = {
    "stage": {
        **{stage: (stage.label, _STAGE_TONES.get(stage, "")) for stage in Stage},
        "completed": (_("Completed"), "good"),
        "merged": (_("Merged"), "good"),
        "closed": (_("Closed"), ""),
        "dropped": (_("Dropped"), ""),
        "stopped": (_("Stopped"), ""),
    },
    "decision": {
        "accept": (_("Accepted"), "good"),
        "attach": (_("Attached"), "good"),
        "would_accept": (_("Would accept"), "accent"),
        "ignore": (_("Ignored"), ""),
        "stop": (_("Stop"), "warn"),
        "unavailable": (_("Could not be judged"), "bad"),
    },
    "report": {
        "progress": (_("Progress"), ""),
        "waiting": (_("Waiting"), ""),
        "ready": (_("Ready"), "good"),
        "blocked": (_("Blocked"), "bad"),
        "failed": (_("Failed"), "bad"),
        "dropped": (_("Dropped"), ""),
    },
    "effect": {"pending": (_("Not sent yet"), "warn"), "failed": (_("Not sent"), "bad")},
    "delivery": {
        "stored": (_("Stored"), "good"),
        "filtered": (_("Filtered"), ""),
        "duplicate": (_("Duplicate"), ""),
        "failed": (_("Failed"), "bad"),
    },
    "pull": {"open": (_("Open"), "accent"), "merged": (_("Merged"), "good"), "closed": (_("Closed"), "")},
    "review": {"right": (_("Right"), "good"), "wrong": (_("Wrong"), "bad")},
    "trial": {state: (state.label, _TRIAL_TONES.get(state, "")) for state in Trial.State},
    "finding": {outcome: (outcome.label, _FINDING_TONES.get(outcome, "")) for outcome in Finding.Outcome},
    "case": {state: (state.label, _CASE_TONES.get(state, "")) for state in Case.State},
    "admission": {
        "explicit": (_("Explicit"), "good"),
        "inferred": (_("Inferred"), "accent"),
        "refused": (_("Refused"), ""),
    },
    "setup": {
        "untried": (_("Not set up yet"), ""),
        "running": (_("Being set up"), "accent"),
        "interrupted": (_("Interrupted"), "warn"),
        "nothing": (_("Nothing to set up"), ""),
        "ready": (_("Ready"), "good"),
        "partial": (_("Partly set up"), "warn"),
        "failed": (_("Failed"), "bad"),
    },
    "tests": {
        "running": (_("Under way"), "accent"),
        "not_set_up": (_("Not run"), "bad"),
        "failed": (_("Failed"), "bad"),
        "out_of_time": (_("Out of time"), "warn"),
        "untested": (_("Not tried"), ""),
        "passed": (_("Passed"), "good"),
        "none_found": (_("None found"), ""),
    },
    "verified": {
        "passed": (_("Passed"), "good"),
        "failed": (_("Failed"), "bad"),
        "failed_on_base": (_("Fails on the base too"), "warn"),
        "flaky": (_("Flaky"), "warn"),
        "not_verified": (_("Not verified"), "warn"),
    },
    "proof": {
        "proven": (_("Proven"), "good"),
        "not_proven": (_("Not proven"), "warn"),
        "inconclusive": (_("Proof inconclusive"), "warn"),
    },
    "mode": {"off": (_("Off"), ""), "observe": (_("Observe"), ""), "auto": (_("Auto"), "")},
    "mandate": {"active": (_("Active"), "good"), "withdrawn": (_("Withdrawn"), ""), "revoked": (_("Revoked"), "")},
}


def badge(kind: str, value: str) -> tuple[object, str]:
    return BADGES[kind].get(value, (value, ""))


def filter_options(kind: str) -> list[tuple[str, object, None]]:
    """Returns the `options` of `_filters.html` for a list that is filtered by this kind of badge."""
    return [("", _("All"), None), *((name, label, None) for name, (label, _tone) in BADGES[kind].items())]
