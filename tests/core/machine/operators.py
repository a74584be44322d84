"""What operators do in the panel and the configuration."""

from sources.operator import messages
from superagent.core import operator_actions
from superagent.core.ports.events import Actor
from superagent.core.threads.models import Candidate
from superagent.core.tickets.models import Ticket
from superagent.work import pause
from tests.core.machine import people
from tests.core.machine.team import OPERATOR

ACTOR = Actor(id="1", name=OPERATOR)


def moves(scene):
    has_jobs = bool(scene.history.jobs)
    return {
        change_policy: 5 if scene.holders.of("eval") else 2,
        pause_or_resume: 12 if scene.paused else 0.4,
        request: 0.3,
        reply: 1 * has_jobs,
        retry: 1.2 * has_jobs,
        stop: (1.8 if _with_unsent(scene) else 0.1) * has_jobs,
        handle_message: 2 * any(message.trigger for message in scene.history.messages),
        ask_again: 6 * bool(_not_asked_again(scene)),
    }


def change_policy(scene):
    before, history = scene.history.team, scene.history
    history.team = before.changed(scene.dice)
    scene.note(f"the Policy becomes {history.team}")
    scene.installation.configure(history.team.tables)
    if history.team != before and scene.holders.of("eval"):
        scene.reach("Policy change during a model call")


def pause_or_resume(scene):
    scene.paused = not scene.paused
    if scene.paused:
        scene.reach("pause")
        pause.pause(by=OPERATOR)
    else:
        scene.note("the pause ends")
        pause.resume()


def request(scene):
    _wrote(scene, messages.request("widgets", "Please reword the heading.", ACTOR))


def reply(scene):
    job, text = _any_job(scene), scene.dice.weighted({"Take the second wording.": 6, "stop": 1})
    scene.note(f"an operator replies to {job.name}")
    trigger = messages.reply(Ticket.objects.get(id=job.id), text, ACTOR)
    job.threads.setdefault(trigger.thread.name, 0)
    _wrote(scene, trigger)


def retry(scene):
    job = _any_job(scene)
    scene.note(f"an operator retries {job.name}")
    operator_actions.retry(job.id)
    job.lifts += 1


def stop(scene):
    """By preference a Ticket that still has something to send, in the panel or by a comment."""
    job, installation = scene.dice.pick(_with_unsent(scene) or list(scene.history.jobs.values())), scene.installation
    issues = [issue for issue in installation.repository.issues if installation.thread_of(issue) in job.threads]
    if issues and scene.dice.chance(0.6):
        people.write_stop(scene, scene.dice.pick(issues))
        return
    scene.note(f"an operator stops {job.name}")
    operator_actions.stop(job.id, by=OPERATOR)
    scene.history.stop(job)
    job.stopped_at = job.stopped_at or scene.history.step


def handle_message(scene):
    """By preference one that the panel would offer for it."""
    dice = scene.dice
    offered = Candidate.objects.filter(state__in=["withheld", "unavailable"]).order_by("pk")
    triggers = list(offered.values_list("pk", flat=True)) if dice.chance(0.5) else []
    message = scene.history.message_of(
        dice.pick(triggers or [each.trigger for each in scene.history.messages if each.trigger])
    )
    action = dice.weighted({"evaluate": 6, "release": 1, "dismiss": 1})
    scene.note(f"an operator chooses {action} for message {message.number}")
    if action == "dismiss":
        operator_actions.dismiss(message.trigger, by=OPERATOR)
        message.owed = False
    else:
        getattr(operator_actions, action)(message.trigger)
        scene.reach("message evaluated again")


def ask_again(scene):
    """The request of a Ticket that has ended is the likeliest to get a second one."""
    job = scene.dice.pick(_not_asked_again(scene))
    job.was_asked_again = True
    scene.note(f"an operator chooses evaluate for message {job.request.number}")
    scene.reach("ended Ticket's request evaluated again")
    operator_actions.evaluate(job.request.trigger)


def _not_asked_again(scene):
    return [job for job in scene.history.jobs.values() if not job.is_open and not job.was_asked_again]


def _any_job(scene):
    return scene.dice.weighted({job: 4 if job.is_open else 1 for job in scene.history.jobs.values()})


def _with_unsent(scene):
    return [job for job in scene.history.jobs.values() if job.id in scene.unsent]


def _wrote(scene, trigger):
    thread, text = trigger.thread.name, trigger.text
    message = scene.add_message(OPERATOR, thread, "direct", text, addressed=True, is_bare_stop=text == "stop")
    message.trigger = trigger.id
    scene.arrived(message)
