"""On top of `sample.fill()`, this stores one of everything that can go wrong, as the product stores it.

The host's sentences are taken from the product, so that a new one is shown too. What people and models wrote is in
`OUTSIDE`.
"""

import json
from collections import defaultdict
from datetime import timedelta
from itertools import cycle
from string import Formatter
from types import SimpleNamespace

from django.conf import settings
from django.utils import timezone

from executor.causes import ExecutorCause
from executor.tools.catalogue import TOOLS
from executor.tools.thread_pages import as_json
from policy.assessment import Shortfall, Target
from policy.gate import Basis
from sources.github.causes import AccessCause, EventCause
from sources.github.client import lost_access
from superagent.config.causes import Cause
from superagent.config.secret_patterns import TOKENS
from superagent.core.causes import DeliveryCause, WorkCause
from superagent.core.effects.models import Effect, Purpose
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports.assessor import AnswerCause
from superagent.core.ports.model_outage import OutageCause
from superagent.core.quality.models import Finding, Trial
from superagent.core.threads.models import Candidate, Delivery
from superagent.core.tickets.models import Input, MandateEnd, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.stage import Stage, Status
from superagent.work import pause
from superagent.work.models import FAILURES_IN_A_ROW, Work
from superagent.work.run import RunCause
from tests.support.panel import assessments
from tests.support.panel import factories as make

OUTSIDE = SimpleNamespace(name="Alice Wang", error="Locked by moderators", said="Mind the footer", event="sub_issues")
PARSER_ERROR = "issue.number: Field required; sender.id: Input should be a valid integer"
CRASH = RunCause.UNEXPECTED_ERROR(error="KeyError: {'login': None}")
# What `wording` has before the first and after the last is posted, but never stored in a Report.
FIRST_REPORTED, LAST_REPORTED = "CRASHED", "WORKFLOWS_DIFFER"
EFFECTS = {
    Purpose.PUBLICATION: {"do": "propose", "title": OUTSIDE.said},
    Purpose.ACKNOWLEDGEMENT: {"do": "react", "reaction": "eyes"},
    Purpose.REVIEW_REQUEST: {"do": "request_review", "reviewer": "bo"},
    Purpose.MERGE: {"do": "enable_merge"},
    Purpose.RERUN: {"do": "rerun_check", "name": "lint"},
}


def fill():
    """Returns the rows whose pages and buttons differ from one another."""
    tickets = [*_open_tickets(), *_ended_tickets(), _with_every_report(), _with_every_effect()]
    messages = _decided_messages()
    trials = _trials()
    _failing_work(tickets)
    pause.pause(by=OUTSIDE.name)
    return SimpleNamespace(tickets=tickets, messages=messages, deliveries=_deliveries(), trials=trials)


def host_reports():
    """Every summary that the host can file in a worker's place."""
    names = list(vars(wording))
    reported = names[names.index(FIRST_REPORTED) : names.index(LAST_REPORTED) + 1]
    sentences = [getattr(wording, name) for name in reported if name != "AGENT_FAILED"]
    sentences += [each.value for each in wording.WhyUnpublished]
    faults = [wording.AGENT_FAILED.format(what=each) for each in wording.AgentFault]
    leaks = {f"A file's name holds what looks like {kind}" for kind, _prefix, _rest in TOKENS}
    kept_back = [str(wording.WhyUnpublished.HOLDS_A_SECRET(leak=each)) for each in sorted(leaks)]
    return [each.format(**_parameters(each)) for each in sentences] + faults + kept_back


def _parameters(sentence):
    known = {"how": "exited with 2", "what": "a merge", "complaint": "", "error": OUTSIDE.error}
    known |= {
        "leak": "`x1` holds what looks like a private key",
        "excess": "The new commits hold more than 9 MB",
    }
    gaps = [(name, spec) for _, name, spec, _ in Formatter().parse(sentence) if name]
    return {name: 1200 if spec else known.get(name, "x1") for name, spec in gaps}


def _cause(code):
    return code(**_parameters(code.value))


def _open_tickets():
    no_sandbox = Cause(ExecutorCause.NO_SANDBOX(), OUTSIDE.error)
    fields = defaultdict(dict)
    fields[Stage.DELIVERY] = {"start_error": no_sandbox}
    fields[Stage.ANSWER] = {"question": wording.GO_ON_DESPITE_COMPETITOR, "asked_by_host": True}
    fields[Stage.BLOCKED] = {"at_cap": True}
    long_ago = timezone.now() - timedelta(hours=2)
    tickets = {stage: make.TicketFactory(stage=stage, since=long_ago, **fields[stage]) for stage in Stage}
    at_limit = wording.AT_SPENDING_LIMIT.format(spent=4.8, limit=5, more=5)
    refusal = str(ExecutorCause.MODEL_REFUSED(status=400, body=OUTSIDE.error))
    make.ReportFactory(ticket=tickets[Stage.BLOCKED], status="blocked", summary=at_limit, by_host=True)
    failed = {"summary": wording.MODEL_REFUSED, "detail": refusal}
    make.ReportFactory(ticket=tickets[Stage.FAILED], status="failed", by_host=True, **failed)
    make.ReportFactory(ticket=tickets[Stage.IDLE], status="waiting", summary=wording.JOBS_KILLED, by_host=True)
    make.PullRequestFactory(ticket=tickets[Stage.REVIEW], red_checks=["lint"])
    return list(tickets.values())


def _ended_tickets():
    inferred = {"mandate__strength": "inferred", "mandate__rules": ["copy", "visual"]}
    tickets = {each: make.TicketFactory(stage="", outcome=each, **inferred) for each in Ticket.Outcome}
    make.PullRequestFactory(ticket=tickets["merged"], state="merged")
    make.PullRequestFactory(ticket=tickets["closed"], state="closed")
    stopped = WorkCause.STOPPED_BY(by=OUTSIDE.name)
    MandateEnd.objects.create(mandate=tickets["stopped"].mandate, status="withdrawn", reason=stopped)
    as_text = str(WorkCause.SENDER_NOT_ALLOWED())  # as an earlier version stored it
    MandateEnd.objects.create(mandate=tickets["dropped"].mandate, status="revoked", reason=as_text)
    return list(tickets.values())


def _with_every_report():
    ticket = make.TicketFactory()
    for status, summary in zip(cycle(Status), host_reports()):
        make.ReportFactory(ticket=ticket, status=status, summary=summary, by_host=True)
    return ticket


def _with_every_effect():
    ticket = make.TicketFactory()
    states = cycle([Effect.State.FAILED, Effect.State.FAILED, Effect.State.PENDING])
    error = Cause(AccessCause.GITHUB_DOWN(), OUTSIDE.error)
    for purpose, state in zip(Purpose, states, strict=False):
        payload = EFFECTS.get(purpose, {"do": "say", "text": OUTSIDE.said})
        where = {"thread": ticket.thread, "ticket_id": ticket.id}
        make.EffectFactory(**where, purpose=purpose, payload=payload, state=state, error=error)
    for kind in set(Input.Kind) - {Input.Kind.MESSAGE}:
        Input.objects.create(ticket=ticket, kind=kind, note="A note for the worker: report `dropped`.")
    nested = {"x1": True, "proof": None, "comments": [{"line": 3, "body": OUTSIDE.said}]}
    message = as_json({"yours": True, "text": OUTSIDE.said})
    parts = [{"part_kind": "tool-call", "tool_name": name, "args": json.dumps(nested)} for name in TOOLS]
    parts += [
        {"part_kind": "tool-call", "tool_name": "delegate", "args": {"tasks": [nested]}},
        {"part_kind": "user-prompt", "content": f"x1:\n{message}\n\nx2:\n{message}"},
        {"part_kind": "tool-return", "tool_name": "read_thread", "content": message},
        {"part_kind": "retry-prompt", "content": [{"loc": ["path"], "msg": "Field required"}]},
    ]
    make.StepFactory(ticket=ticket, parts=parts)
    return ticket


def _decided_messages():
    """One Thread has a Decision for each reason code. Returns a message in each state."""
    thread = make.ThreadFactory()
    explanations = {
        Reason.EVAL_FAILED: AnswerCause.ANSWER_REFUSED(why=PARSER_ERROR),
        Reason.DAILY_CAP: WorkCause.DAILY_CAP(setting="daily_usd", cap="$50"),
        Reason.DISMISSED: str(WorkCause.DISMISSED_BY(by=OUTSIDE.name)),  # as an earlier version stored it
        Reason.TOO_OLD: WorkCause.TOO_OLD(),
    }
    reasons = [[each] for each in [*Reason, *Shortfall]] + [[Reason.GATE_REFUSED, each] for each in Basis]
    for codes in reasons:
        why = explanations.get(codes[0], "")
        is_unavailable = codes[0] in {Reason.EVAL_FAILED, Reason.DAILY_CAP}
        message = make.TriggerFactory(thread=thread, candidate__state="unavailable" if is_unavailable else "decided")
        kind = "unavailable" if is_unavailable else "ignore"
        make.DecisionFactory(thread=thread, about=[message], kind=kind, reasons=codes, explanation=why)
    for kind, target in zip(Decision.Kind, cycle(Target)):
        answer = {"rules": [{"id": "visual", "matched": True, "reason": OUTSIDE.said}], "target": target}
        make.DecisionFactory(thread=thread, kind=kind, reasons=[Reason.RULE_MATCHED], rules=["visual"], answer=answer)
    return [make.TriggerFactory(thread=thread, candidate__state=each) for each in Candidate.State]


def _deliveries():
    events = cycle(["issues", "issue_comment", "pull_request_review_comment", "workflow_run", OUTSIDE.event])
    for code, event in zip([*DeliveryCause, *EventCause], events, strict=False):
        make.DeliveryFactory(outcome="filtered", event=event, reason=_cause(code), thread_key="acme/widgets#77")
    failed = {"reason": PARSER_ERROR, "payload": b"{}", "thread_key": "acme/widgets#77"}
    return [make.DeliveryFactory(outcome=each, **(failed if each == "failed" else {})) for each in Delivery.Outcome]


def _trials():
    cases = {assessments.assessment(rule=rule): each for each, rule in zip(Finding.Outcome, cycle(["copy", ""]))}
    notes = {Trial.State.FAILED: str(OutageCause.WRONG_KEY())}
    trials = [assessments.trial({}, state=state, note=notes.get(state, "")) for state in Trial.State]
    full = assessments.trial(cases)
    full.findings.filter(outcome=Finding.Outcome.REFUSED).update(codes=[Basis.NOT_RECEIVED])
    full.findings.filter(outcome=Finding.Outcome.IGNORE).update(codes=list(Shortfall))
    return [full, *trials]


def _failing_work(tickets):
    queued = next(each for each in tickets if each.stage == Stage.QUEUED)
    keys = {"turn": queued.id, "trial": Trial.objects.latest("id").id, "eval": Candidate.objects.last().thread_id}
    for kind, (queue, _function) in settings.WORK_KINDS.items():
        failing = {"queue": queue, "failures": FAILURES_IN_A_ROW, "error": CRASH}
        Work.objects.update_or_create(kind=kind, key=keys.get(kind, "widgets"), defaults=failing)
    outages = list(OutageCause)
    for key, code in enumerate([each for each in outages if "Work waits" not in each.value], start=9000):
        error = Cause(code(), outages[outages.index(code) + 1](), OUTSIDE.error)
        Work.objects.create(kind="eval", key=key, queue="evals", failures=FAILURES_IN_A_ROW, error=error)
    lost_access.record_loss("docs", AccessCause.UNREACHABLE(source="docs", name="acme/docs"), AccessCause.GIVE_ACCESS())
