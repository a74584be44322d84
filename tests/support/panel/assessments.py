"""These functions store Assessments, Trials and ended Tickets for the pages that show them."""

from datetime import timedelta

from django.utils import timezone

from policy import versions
from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.evals.models import Evidence
from superagent.core.ports.budget import BudgetCause
from superagent.core.ports.snapshot import Case, Said, Snapshot
from superagent.core.quality import reviews, start_now
from superagent.core.quality.models import Finding, ThreadState, Trial
from superagent.core.threads.models import Candidate
from superagent.demo import unasked_issues
from superagent.work.models import Work
from tests.support.panel import factories as make
from tests.support.world import configure


def assessment(title="A typo", *, rule="", text="Please.", reason="Why.", mode="observe", weight=1, **given):
    """A would-accept if a rule matches, else an ignore. `shown` is for the snapshot, and the rest for the Decision."""
    shown = given.pop("shown", {})
    thread = given.pop("thread", None) or make.ThreadFactory(title=title)
    answer = {
        "rules": [{"id": each, "matched": each == rule, "reason": ""} for each in ["copy", "visual"]],
        "about_this_project": True,
        "implementation_requested": bool(rule),
        "open_design_decision": False,
        "target": "specified" if rule else "undetermined",
        "intent_evidence": [text] if rule else [],
    }
    reasons = ["backtest"] * (mode == "backtest") + ([] if rule else ["no_rule_matched"]) or ["observe_mode"]
    found = {"would_accept": bool(rule), "rules": [rule] if rule else [], "reasons": reasons, "explanation": reason}
    decision = make.DecisionFactory(thread=thread, answer=answer, **found | given)
    request = Said(author="alice", listed=True, text=text)
    snapshot = Snapshot(**{"thread": thread.name, "title": title, "repository": "r", "requests": [request]} | shown)
    case = Case(snapshot=snapshot).model_dump(mode="json")
    kept = {"mode": mode, "positive": bool(rule), "weight": weight, "case": case, "message": f"of-{decision.id}"}
    Evidence.objects.create(decision=decision, **kept)
    return decision


def trial(outcomes, kind="backtest", **fields):
    """`outcomes` has one for each Decision."""
    usual = {"days": 30, "by": "bo", "most_micro_usd": 2e6, "micro_usd": 840_000, "total": len(outcomes)}
    source = "widgets" if kind == "backtest" else None
    made = Trial.objects.create(kind=kind, source_id=source, policy_version=versions.current(), **usual | fields)
    for decision, outcome in outcomes.items():
        add_finding(made, decision, outcome)
    return made


def add_finding(trial, decision, outcome):
    thread = decision.thread
    about = {"thread": thread.name, "title": thread.title, "url": thread.url, "explanation": decision.explanation}
    is_rerun = trial.kind == "rerun"
    about["accepts"] = decision.would_accept == outcome.startswith("still") if is_rerun else None
    codes = decision.rules or ["copy"] if about["accepts"] or outcome == "would_accept" else ["direction_unsettled"]
    Finding.objects.create(trial=trial, key=decision.id, decision=decision, outcome=outcome, codes=codes, **about)


def turned_down():
    """A would-accept on which people disagreed, and whose start the model has turned down."""
    decision = assessment("The tooltip says “Sumbit”", rule="copy", text="It should say Submit.")
    reviews.review(decision, "right", by="carmen")
    reviews.take_back(decision, by="carmen")
    reviews.review(decision, "wrong", by="bo")
    request, _overruled = start_now.start(decision, by="admin")
    Candidate.objects.filter(pk=request.id).update(state="unavailable")
    Work.objects.filter(kind="eval", key=request.thread_id).delete()
    why = Cause(WorkCause.START_TURNED_DOWN(), "The tooltip has been corrected since.")
    make.DecisionFactory(thread=decision.thread, about=[request], reasons=["turned_down"], explanation=why)
    ThreadState.objects.create(thread=decision.thread, state="open")
    return decision


def ended(pull="merged", *, weeks_ago=0, said=1, **fields):
    since = timezone.now() - timedelta(weeks=weeks_ago)
    ticket = make.TicketFactory(stage="", outcome=pull, since=since, **fields)
    make.PullRequestFactory(ticket=ticket, state=pull)
    for purpose in ["result", "question", "answer"][:said]:
        make.EffectFactory(thread=ticket.thread, ticket_id=ticket.id, purpose=purpose)
    return ticket


def fill():
    """On top of `sample.fill()`. Returns the pages that show it."""
    for n in range(30):
        cost = {"micro_usd": 400_000 + n % 7 * 210_000, "waited_seconds": n % 5 * 9000, "said": 1 + n % 4}
        origin = {"thread__source_id": "widgets" if n % 3 else "docs", "mandate__rules": [[], ["copy"]][n % 2]}
        ended("merged" if n % 7 else "closed", weeks_ago=n * n % 23 // 2, **cost, **origin)
    cases = []
    for mode in ["backtest", "observe"]:
        configure(f'policy.sources.docs.allowed = ["alice", "{mode}"]')
        for each in unasked_issues.ALL:
            cases.append(assessment(each.title, rule=each.rule, text=each.text, reason=each.reason, mode=mode))
            if each.wanted is not None:
                reviews.review(cases[-1], "right" if each.rule == each.wanted else "wrong", by="admin")
    talk = [
        Said(author=name, listed=name != "devon", text="The footer looks odd on my phone.") for name in ["devon"] * 5
    ]
    ignore = assessment("Footer overlaps the form", text="Could be the new margin?", shown={"conversation": talk})
    running = {"total": 14, "assumed": ["sources.widgets.receive_all"]}
    backtest = trial({each: "would_accept" if each.would_accept else "ignore" for each in cases[:6]}, **running)
    cut_short = {"state": "at_limit", "note": BudgetCause.BUDGET_USD(usd=2), "total": 12}
    rerun = trial(dict(zip(cases, ["still_right", "worse", "better", "better"], strict=False)), "rerun", **cut_short)
    return {
        "review": f"/decisions/review/{cases[-1].id}/",
        "review-ignore": f"/decisions/review/{ignore.id}/",
        "review-started": f"/decisions/review/{turned_down().id}/",
        "backtest": f"/decisions/trials/{backtest.id}/",
        "rerun": f"/decisions/trials/{rerun.id}/",
        "backtested": f"/threads/{cases[0].thread_id}/",
        "value": "/tickets/value/",
        "policy": "/admin/policy/",
    }
