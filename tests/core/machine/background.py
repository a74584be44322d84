"""Evals, sends, expired leases and the passing of time."""

from superagent.core.evals.models import Decision
from tests.core.machine import model
from tests.core.machine.history import Answer
from tests.support.model_scripts import task_of

SHORT = ("send", "connect", "reread")


def moves(scene):
    holders = scene.holders
    return {
        start_eval: 16 * bool(scene.due_of("eval")),
        answer_eval: 30 * len(holders.of("eval")),
        do_short_work: 5 * len(scene.due_of(*SHORT)),
        finish_stalled_send: 5 * len(holders.of("send")),
        expire_lease: 3 * any(not holder.expired for holder in holders.all) + 2 * bool(holders.of("eval")),
        let_time_pass: 9 * scene.is_delayed,
    }


def start_eval(scene):
    holder = scene.holders.claim(scene.dice.pick(scene.due_of("eval")))
    scene.note(f"{holder.lease.work} starts")
    scene.holders.start_eval(holder)
    _asked(scene, holder)


def answer_eval(scene, *, obligingly=False):
    holder = scene.dice.weighted({each: 0.3 if each.expired else 1 for each in scene.holders.of("eval")})
    if obligingly:
        reply, meaning = model.nothing_to_do(holder.call, holder.team), {"means": None}
    else:
        reply, meaning = model.any_answer(holder.call, holder.team, scene.dice)
    if holder.superseded:
        scene.reach("write by a superseded holder")
        meaning = {"means": None}
    answer = Answer(task_of(holder.call), _requests(scene, holder), holder.team, **meaning)
    scene.note(f"{holder.lease.work} is answered: {[each.encoded[:150] for each in reply.tool_calls]}, {meaning}")
    earlier = list(Decision.objects.values_list("id", flat=True))
    scene.holders.answer(holder, reply)
    _decided(scene, answer, set(Decision.objects.exclude(id__in=earlier).values_list("kind", flat=True)))
    scene.look(answer)
    _asked(scene, holder)


def do_short_work(scene, *, smoothly=False):
    holder = scene.holders.claim(scene.dice.pick(scene.due_of(*SHORT)))
    scene.note(f"{holder.lease.work} is claimed")
    if holder.kind == "send" and not smoothly:
        trouble = scene.dice.weighted({None: 14, "lost reply": 4, "outage": 1, "refusal": 1, "stall": 2})
        scene.note(f"    trouble: {trouble}")
        if trouble == "stall":
            return
        _arrange(scene.installation.github, trouble)
    seen = len(scene.installation.github.requests)
    scene.holders.finish(holder)
    scene.installation.github.clear_faults()
    if any(request.status is None for request in scene.installation.github.requests[seen:]):
        scene.reach("lost reply")


def finish_stalled_send(scene):
    holder = scene.dice.pick(scene.holders.of("send"))
    scene.note(f"the stalled {holder.lease.work} goes on")
    writes = len(scene.installation.github.writes)
    scene.holders.finish(holder)
    if holder.superseded:
        scene.reach("write by a superseded holder")
        assert len(scene.installation.github.writes) == writes, "a superseded holder wrote to GitHub"


def expire_lease(scene):
    holder = scene.dice.pick(scene.holders.all)
    scene.note(f"the lease on {holder.lease.work} expires")
    scene.holders.expire(holder)


def let_time_pass(scene):
    scene.note("every delay passes")
    scene.holders.let_delays_pass()


def _arrange(github, trouble):
    match trouble:
        case "lost reply":
            github.drop("POST", "/(comments|reactions|pulls)$", after=True)
        case "outage":
            github.fail("POST", "/(comments|reactions|pulls)$", 502)
        case "refusal":
            github.fail("POST", "/(comments|pulls)$", 403, message="Resource not accessible")


def _requests(scene, holder):
    return [scene.history.message_of(said["trigger"]) for said in model.snapshot_in(holder.call)["requests"]]


def _asked(scene, holder):
    if holder.call:
        holder.team, task, requests = scene.history.team, task_of(holder.call), _requests(scene, holder)
        scene.note(f"    it asks for {task} of messages {[each.number for each in requests]}")
        scene.history.asked += [(task, message, scene.history.strengths(message)) for message in requests]


def _decided(scene, answer, kinds):
    """An answer may come too late to count, so the Decisions say whether it did. What follows from it is the test's."""
    history = scene.history
    for kind in sorted(kinds & {"attach", "stop"}):
        assert answer.means == kind, f"{kind} was decided on {answer}"
        assert answer.team == history.team, f"{kind} was decided under an earlier Policy"
    if "stop" in kinds:
        scene.reach("worded stop")
        history.stop_thread(answer.requests[-1], only=answer.ticket)
    if "attach" in kinds:
        scene.reach("attach")
        (job,) = [each for each in history.jobs.values() if each.name == answer.ticket]
        job.threads.setdefault(answer.requests[0].thread, answer.requests[0].number)
        job.lifts += 1
    if "unavailable" in kinds:
        scene.reach("unavailable")
