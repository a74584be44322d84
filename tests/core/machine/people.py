"""What people and bots do on GitHub, and how it arrives."""

from superagent.core.threads.models import Trigger
from tests.core.machine.team import BOT

MOST_ISSUES = 3
AUTHORS = {"alice": 12, "bob": 4, "mallory": 3, BOT: 2}
BYSTANDERS = {"mallory": 1, BOT: 2}
BARE_STOPS = ("@acme-agent stop", "@acme-agent 停止", "Stop, @acme-agent!")


def moves(scene):
    messages = [message for message in scene.history.messages if message.post]
    return {
        write: 5 if len(scene.due) > 4 else 10,
        deliver_late: 2.5 * any(not message.delivered for message in messages),
        overtake: 0.5 * bool(_quiet_issues(scene)),
        interject: 6 * bool(_awaiting_an_answer(scene)),
        deliver_again: 1.2 * bool(messages),
        settle_pull: 1.5 * bool(_unmerged(scene)),
    }


def write(scene):
    dice, issues = scene.dice, scene.installation.repository.issues
    issue = None
    if len(issues) >= MOST_ISSUES or (issues and dice.chance(0.6)):
        issue = dice.weighted({each: 3 if _jobs_on(scene, each) else 1 for each in issues})
    if dice.chance(0.02):
        write_stop(scene, issue)
        return
    jobs = _jobs_on(scene, issue)
    author = dice.weighted(BYSTANDERS if any(job.is_open for job in jobs) and dice.chance(0.3) else AUTHORS)
    addressed = dice.chance(0.6 if jobs else 0.4)
    text = "@acme-agent " * addressed + f"Please reword line {len(scene.history.messages) + 1}."
    if jobs and dice.chance(0.15):
        text = "@acme-agent " * addressed + "Thanks!"
    elif issues and dice.chance(0.5):
        text += f" It is like #{dice.pick(issues).number}."
    message = _post(scene, issue, author, text, addressed=addressed, is_bare_stop=False)
    if sum(job.is_open for job in jobs) > 1:
        scene.reach("message to two open Tickets")
    if dice.chance(0.85):
        _deliver(scene, message)


def write_stop(scene, issue):
    author, text = scene.dice.weighted(AUTHORS), scene.dice.pick(BARE_STOPS)
    message = _post(scene, issue, author, text, addressed=True, is_bare_stop=True)
    if scene.dice.chance(0.6):
        _deliver(scene, message)


def deliver_late(scene):
    scene.reach("late delivery")
    _deliver(scene, scene.dice.pick([each for each in scene.history.messages if each.post and not each.delivered]))


def overtake(scene):
    """A stop arrives before the request that it was written after."""
    issue = scene.dice.pick(_quiet_issues(scene))
    request = _post(scene, issue, "alice", "@acme-agent Please reword it all.", addressed=True, is_bare_stop=False)
    _deliver(scene, _post(scene, issue, "alice", BARE_STOPS[0], addressed=True, is_bare_stop=True))
    _deliver(scene, request)
    if scene.history.is_covered(request):
        scene.reach("request overtaken by its stop")


def interject(scene):
    """Someone who cannot answer a question wakes the worker that asked it."""
    issue, author = scene.dice.pick(_awaiting_an_answer(scene)), scene.dice.weighted(BYSTANDERS)
    _deliver(scene, _post(scene, issue, author, "I would take the first.", addressed=False, is_bare_stop=False))


def deliver_again(scene):
    message = scene.dice.pick([each for each in scene.history.messages if each.post])
    if message.trigger:
        scene.reach("repeated delivery")
    _deliver(scene, message)


def settle_pull(scene):
    pull, alice = scene.dice.pick(_unmerged(scene)), scene.installation.github.user("alice")
    state = scene.dice.pick(["closed", "merged"]) if pull.state == "open" else "open"
    scene.note(f"#{pull.number} is now {state}")
    for delivery in pull.merge(alice) if state == "merged" else pull.set_state(state, alice):
        scene.installation.deliver(delivery)


def _jobs_on(scene, issue):
    thread = issue and scene.installation.thread_of(issue)
    return [job for job in scene.history.jobs.values() if thread in job.threads and job.stopped_at is None]


def _awaiting_an_answer(scene):
    return [
        issue
        for issue in scene.installation.repository.issues
        if any(job.is_open and scene.history.open_questions(job) == 1 for job in _jobs_on(scene, issue))
    ]


def _quiet_issues(scene):
    issues = scene.installation.repository.issues
    return [issue for issue in issues if not any(job.is_open for job in _jobs_on(scene, issue))]


def _post(scene, issue, author, text, **kind):
    """A comment on the issue, or a new issue."""
    installation, scope = scene.installation, "comments" if issue else "issues"
    if issue:
        post = installation.comment(issue, author, text, len(scene.history.messages))
    else:
        issue = post = installation.repository.open_issue(installation.github.user(author), "Wording", text)
    message = scene.add_message(author, installation.thread_of(issue), scope, text, **kind)
    message.post = post
    return message


def _unmerged(scene):
    return [pull for pull in scene.installation.repository.pulls if not pull.merged_by]


def _deliver(scene, message):
    outcome = scene.installation.deliver(message.post.delivery)
    scene.note(f"message {message.number} is delivered: {outcome}")
    triggers = list(Trigger.objects.filter(url=message.post.html_url).values_list("id", flat=True))
    assert len(triggers) <= 1, f"{message} is stored twice"
    assert triggers or not message.addressed, f"{message} is lost"
    message.trigger = triggers[0] if triggers else None
    if not message.delivered:
        scene.arrived(message)
