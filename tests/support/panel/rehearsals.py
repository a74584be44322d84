"""These functions store rehearsals and their cases for the pages that show them."""

import hashlib
import json
from dataclasses import asdict
from itertools import count, cycle
from types import SimpleNamespace

from executor.models import CaseStep
from policy import versions
from superagent.config.causes import Cause
from superagent.core.ports.budget import BudgetCause
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.causes import Activity, PassedOver, RehearsalCause, Verdict
from superagent.core.rehearsals.measured_worker import MeasuredWorker
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.work.models import Work
from tests.support.panel import sample

PAGES = "/tickets/rehearsals/"
TITLES = [
    "Use the account's time zone in the CSV export",
    "Keep the search filter when paging",
    "Round refunds to whole cents",
    "Do not send the welcome email twice",
    "Accept a trailing comma in imported lists",
    "Escape names in the invoice's footer",
    "Sort orders with no date last",
    "Retry the webhook after a timeout",
]
REQUEST = [
    "The export has the wrong date\n\nOrders placed after 17:00 Pacific get tomorrow's date:\n\n4412,02/03/2026,19.90",
    "It happens for every account west of UTC.",
]
WORKERS_PATCH = sample.PATCH.partition("diff --git a/tests")[0].replace("row.account.timezone", "settings.ZONE")
OUTPUT = "F.\nFAILED tests/test_csv.py::test_late_order_keeps_its_local_date\n1 failed, 1 passed in 0.38s"


def rehearsal(states="", *, state="done", note="", path="", micro_usd=310_000, **fields):
    """Of the worker that is configured. `states` has a letter for each case: r, u, w, j (unjudged) or n (unproven)."""
    asked = {"source_id": None if path else "widgets", "by": "bo", "policy_version": versions.current()}
    spent = {"most_micro_usd": 10**7, "micro_usd": len(states) * micro_usd, "tokens": len(states) * 90_000}
    trial = Trial.objects.create(kind="rehearsal", state=state, note=note, **asked, **spent)
    made = Rehearsal(trial=trial, path=path, repository="widgets" if path else "acme/widgets", last=10)
    for name, value in (asdict(MeasuredWorker.configured_for(runs.settings_of(made))) | fields).items():
        setattr(made, name, value)
    made.save()
    named = {"r": "resolved", "u": "unresolved", "w": "working", "j": "unjudged", "n": "unproven"}
    for position, letter in enumerate(states):
        case(made, position, named[letter], micro_usd=micro_usd)
    if trial.is_running:
        Work.objects.create(kind=runs.KIND, key=made.work_key, queue="turns", lease_until=sample.ago(-60))
    return made


def case(run, position, state, *, micro_usd=310_000, **fields):
    """Cases at one position are of the same fix."""
    fix = {"commit": _sha(position), "base": _sha(position + 1), "title": TITLES[position % len(TITLES)]}
    fix |= {"committed_at": sample.ago(position * 1440), "command": "uv run pytest tests/test_csv.py"}
    proven = {"request": REQUEST, "real_patch": sample.PATCH, "micro_usd": micro_usd, "tokens": 90_000}
    proven |= {"steps": 14 + position, "seconds": 95 + position * 40}
    if position % 3 != 2:
        proven |= {"issue": f"acme/widgets#{170 - position}", "issue_url": "https://github.example/acme/widgets"}
    ended = proven | {"has_ended": True, "status": "ready", "summary": "The export now converts the date first."}
    ended |= {"published": _sha("work"), "judged": _sha("work"), "patch": WORKERS_PATCH}
    usual = {
        "unproven": {"verdict": Verdict.NO_TEST_COMMAND(), "command": ""},
        "working": proven,
        "resolved": ended | {"output": "2 passed in 0.38s"},
        "unresolved": ended | {"verdict": Verdict.FIXS_TESTS_FAIL(), "output": OUTPUT},
        "unjudged": ended | {"verdict": Verdict.REAL_FIX_FAILS_NOW(), "output": OUTPUT},
    }
    return Case.objects.create(rehearsal=run, position=position, state=state, **fix | usual[state] | fields)


def step(of, *parts):
    return CaseStep.objects.create(case=of, message=json.dumps({"parts": parts}))


def fill():
    """On top of `factories.install()`. Returns the rehearsals and cases whose pages differ, and those pages."""
    counted = [PassedOver.WITHOUT_TESTS(count=41), PassedOver.WITHOUT_CODE(count=3), PassedOver.WITHOUT_PROOF(count=1)]
    counted += [PassedOver.WITHOUT_PARENT(count=1), PassedOver.TOO_LARGE_FOR_A_FIX(count=2, lines=500, files=20)]
    passed_over = Cause(counted)
    no_fix = Cause(RehearsalCause.NO_USABLE_FIX(), RehearsalCause.SHALLOW_HISTORY())
    barren = rehearsal("n", state="failed", note=no_fix, path="/home/bo/widgets", passed_over=passed_over)
    local = {"path": "/home/bo/widgets", "executor": "dsh", "micro_usd": 0}
    unpriced = rehearsal("rurw", state="stopped", note=TrialCause.TRIAL_INTERRUPTED(), **local)
    other = {"model": "anthropic:claude-sonnet-5", "prompt_version": 2, "worker_digest": "other"}
    done = rehearsal("urrurnrjr", passed_over=passed_over, **other)
    at_limit = rehearsal("uruuuruw", state="at_limit", note=BudgetCause.BUDGET_USD(usd=10), micro_usd=1_240_000)
    running = rehearsal("rw", state="running", activity=Activity.WORKER_AT_WORK(title=TITLES[1]), last=5)

    failed, positions = done.cases.first(), count(9)
    Case.objects.filter(id=failed.id).update(needs_new_names=True, published="", is_patch_cut=True)
    step(failed, {"part_kind": "user-prompt", "content": REQUEST[0]})
    step(failed, {"part_kind": "tool-call", "tool_name": "shell", "args": {"command": "grep -rn strftime export/"}})
    step(failed, {"part_kind": "text", "content": "The export formats the date in UTC. I will convert it first."})
    numbers = {"passed": 1, "needed": 2, "setting": "ticket_steps"}
    for code, state in zip(Verdict, cycle(["unresolved", "resolved"])):
        case(unpriced, next(positions), state, micro_usd=0, verdict=code(**numbers), ending=Verdict.WORKER_ASKED())
    pruned = case(unpriced, next(positions), "resolved", micro_usd=0, request=[], patch="", real_patch="", output="")
    cases = [failed, pruned, barren.cases.get(), *running.cases.all(), at_limit.cases.last()]
    named = {"done": done, "running": running, "at-limit": at_limit, "unpriced": unpriced, "no-fix": barren}
    pages = {f"rehearsal-{name}": f"{PAGES}{each.id}/" for name, each in named.items()} | {
        "rehearsals": PAGES,
        "rehearsal-case": f"{PAGES}cases/{failed.id}/",
        "rehearsal-pruned": f"{PAGES}cases/{pruned.id}/",
        "rehearsals-compared": f"{PAGES}compare/?runs={done.id}&runs={at_limit.id}",
    }
    return SimpleNamespace(runs=list(named.values()), cases=cases, pages=pages)


def _sha(seed):
    return hashlib.sha256(str(seed).encode()).hexdigest()[:40]
