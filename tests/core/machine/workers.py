"""Turns whose worker does anything at all, through the core's operations and under a claimed lease."""

from superagent.core.declined import Declined
from superagent.core.tickets.evidence_record import Evidence, Remark
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Status
from superagent.core.tickets.turn import publication, push_target, thread_actions, turns
from superagent.work.lease import Interrupted

STATUSES = {"ready": 9, "waiting": 2, "blocked": 3, "failed": 1, "dropped": 4, "progress": 2}


def moves(scene):
    running = scene.holders.of("turn")
    return {
        start_turn: 14 * bool(scene.due_of("turn")),
        take_step: sum(8 if holder.expired else 24 for holder in running),
    }


def start_turn(scene):
    if not (holder := scene.holders.claim(scene.dice.pick(scene.due_of("turn")))):
        return
    job = _job(scene, holder)
    scene.note(f"a turn of {job.name} starts")
    if ticket := turns.begin(holder.lease):
        target = push_target.PushTarget("main")
        push_target.record(ticket, holder.lease, target, sha=scene.installation.base, note="")
        _read(scene, holder.lease, job)
    else:
        scene.holders.all.remove(holder)
        holder.lease.finish()


def take_step(scene, action=None):
    """One tool call, and then the Inputs for the next. An action returns whether it ended the turn."""
    holder = scene.dice.weighted({each: 0.3 if each.expired else 1 for each in scene.holders.of("turn")})
    job, lease = _job(scene, holder), holder.lease
    action = action or scene.dice.weighted(_actions(scene, job))
    scene.note(f"the worker of {job.name} tries {action.__name__}")
    is_fenced = holder.superseded or job.stopped_at is not None
    if is_fenced:
        scene.reach("write by a superseded holder" if holder.superseded else "write by a stopped worker")
    try:
        try:
            ended = action(scene, lease, job)
        except Declined as refusal:
            ended = False
            scene.note(f"    declined: {refusal}")
        else:
            assert not holder.superseded, "a superseded holder could commit"
        if not ended:
            _read(scene, lease, job)
            return
        lease.finish()
    except Interrupted:
        scene.note("    it has lost its lease")
        lease.release()
    scene.holders.all.remove(holder)


def _actions(scene, job):
    has_more = len(job.read) > 1
    return {
        report: 14,
        ask: 60 if scene.history.open_questions(job) == 1 else 6,
        acknowledge: 6,
        reply: 10,
        hand_back: 8 if has_more else 0.5,
        publish: 2.5,
        follow_or_unfollow: 1,
        fall_silent: 1.5,
        break_off: 1.5,
    }


def report(scene, lease, job):
    """Often with the same status as before, which is what an allowance is for."""
    earlier = [words.purpose for words in scene.history.words if words.job is job and words.purpose in STATUSES]
    status = earlier[-1] if earlier and scene.dice.chance(0.5) else scene.dice.weighted(STATUSES)
    scene.note(f"    {status}")
    return turns.report(lease, Status(status), scene.history.say(job, status))


def report_ready(scene, lease, job):
    return turns.report(lease, Status.READY, scene.history.say(job, "ready"))


def ask(scene, lease, job):
    status = Status(scene.dice.weighted({"waiting": 6, "progress": 1, "ready": 1, "blocked": 1}))
    if scene.history.open_questions(job):
        scene.reach("question while one is open")
    words = scene.history.say(job, "question")
    question = scene.dice.weighted({f"Which one? {words}": 4, "Which one?": 1})
    scene.note(f"    {status}: {question}")
    return turns.report(lease, status, words, question)


def acknowledge(scene, lease, job):
    for _ in range(scene.dice.pick([1, 2])):
        thread_actions.acknowledge(lease, scene.history.say(job, "acknowledgement"))


def reply(scene, lease, job):
    message = _any_message(scene, job)
    for _ in range(scene.dice.pick([1, 2])):
        thread_actions.reply(lease, scene.history.say(job, "answer", to=message), message.trigger)


def hand_back(scene, lease, job):
    thread_actions.hand_back(lease, "It is other work.", _any_message(scene, job).trigger)
    job.lifts += 1
    scene.reach("hand-back")


def publish(scene, lease, job):
    sha, body = scene.installation.keep_commit(job.id), scene.history.say(job, "pull request")
    text = publication.text_to_propose(Ticket.objects.get(id=job.id), "Reword it", body)
    publication.publish(
        lease, Evidence(commit=sha, base=sha, why_nothing_ran=Remark.VERIFY_IS_OFF()), text, draft=False
    )


def follow_or_unfollow(scene, lease, job):
    issues = scene.installation.repository.issues
    reference = scene.installation.thread_of(scene.dice.pick(issues)) if issues else job.request.thread
    scene.note(f"    {reference}")
    if scene.dice.chance(0.5):
        thread_actions.follow(lease, reference)
    else:
        thread_actions.unfollow(lease, reference, "It is noise.")


def fall_silent(scene, lease, job):
    turns.end_without_report(lease)
    return True


def break_off(scene, lease, job):
    """The ways in which the host ends a turn."""
    way = scene.dice.pick(["fail", "cap", "give up", "requeue", "suspend"])
    scene.note(f"    {way}")
    match way:
        case "fail":
            turns.fail(lease, "The model gave no answer.", detail="")
        case "cap":
            turns.block_at_cap(lease, "The work has reached its limit.")
        case "give up":
            turns.give_up(lease, "The repository cannot be read.")
        case "requeue":
            turns.requeue(lease, notice="I can't start on this yet.", error="The sandbox cannot start.")
            lease.release(error="The sandbox cannot start.")
        case "suspend":
            turns.suspend(lease)
            lease.release()
    return True


def _job(scene, holder):
    return scene.history.jobs[int(holder.lease.key)]


def _any_message(scene, job):
    """Mostly the latest that the worker has read, but also what is not its own."""
    stored = [each for each in scene.history.messages if each.trigger]
    message = scene.dice.pick([job.read[-1:], job.read, stored][scene.dice.weighted({0: 6, 1: 3, 2: 1})])
    scene.note(f"    message {message.number}")
    return message


def _read(scene, lease, job):
    if turns.has_unread(lease):
        with turns.reading_inputs(lease) as inputs:
            messages = [scene.history.message_of(each.trigger_id) for each in inputs if each.trigger_id]
        job.read += [message for message in messages if message not in job.read]
        scene.note(f"    it reads messages {[message.number for message in messages]}")
