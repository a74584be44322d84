"""What the test did and saw. The invariants are worked out from this."""

from collections import defaultdict
from dataclasses import dataclass, field

from tests.core.machine.team import OPERATOR, Team


@dataclass(eq=False)
class Message:
    number: int  # in the order of writing
    author: str
    thread: str
    scope: str
    addressed: bool
    is_bare_stop: bool
    text: str
    post: object = field(default=None, repr=False)  # on the GitHub stand-in
    trigger: int | None = None
    delivered: bool = False
    was_explicit: bool = False  # under some Policy since its delivery
    owed: bool = False

    def is_before(self, other):
        """The clocks of two Sources cannot be compared, so between them either order will do."""
        return self.number <= other.number or (self.author == OPERATOR) != (other.author == OPERATOR)


@dataclass(frozen=True)
class Answer:
    """What the model said to an Eval, and what the design lets come of it."""

    task: str
    requests: list
    team: Team  # when it was asked
    means: str | None  # `accept`, `attach`, `stop`, or None if nothing may come of it
    ticket: str = ""
    rules: tuple = ()


@dataclass(eq=False)
class Job:
    """A Ticket, as the test knows it."""

    id: int
    name: str
    request: Message
    mandate: dict  # its row when first seen
    team: Team  # at the accept
    answer: Answer | None  # given in the step that created it
    strengths: set  # that the gate could give its request then
    was_covered: bool
    threads: dict  # its own, each with the number of the first message for which it was
    read: list  # the messages that its worker has been shown
    is_open: bool = True
    was_asked_again: bool = False  # by an operator, after it ended
    stopped_at: int | None = None  # the step
    hushed_at: int = -1  # the step of a stop that found it ended, which covers only what was unsent
    lifts: int = 0  # what may have closed a question, other than messages
    end: dict | None = None  # of its Mandate, when first seen

    def owns(self, message):
        return message.number >= self.threads.get(message.thread, float("inf"))


@dataclass(frozen=True)
class Words:
    """Something that a worker tried to have said. Its text carries its index."""

    job: Job
    step: int
    purpose: str  # or the status of a Report without a question
    read: tuple  # by then
    to: Message | None
    round: int  # grows whenever an open question may have been closed


class History:
    def __init__(self, team):
        self.team = team
        self.step = 0
        self.messages = []
        self.jobs = {}
        self.words = []
        self.posts = []
        self.stops = defaultdict(int)  # by Thread, the number of the latest message that stopped all of it
        self.asked = []  # each Message that a model was asked about, with the strengths that the gate could give it
        self.resumed = []  # each Job that was opened again, with the Policy then

    def message_of(self, trigger):
        (message,) = [each for each in self.messages if each.trigger == trigger]
        return message

    def strengths(self, message):
        """Whether a message counts as a follow-up can depend on timing, so on a Ticket's Thread it may be either."""
        owned = any(job.owns(message) for job in self.jobs.values())
        return {self.team.strength(message, follow_up=follow_up) for follow_up in (False, owned)}

    def is_covered(self, message):
        return message.number <= self.stops[message.thread]

    def say(self, job, purpose, to=None):
        """The text with which a worker says it."""
        self.words.append(Words(job, self.step, purpose, tuple(job.read), to, self._round(job)))
        return f"Words no. {len(self.words) - 1}."

    def open_questions(self, job):
        """Those that its worker has tried to ask since anything could last have closed one."""
        asked = [each for each in self.words if each.job is job and each.purpose == "question"]
        return sum(each.round == self._round(job) for each in asked)

    def _round(self, job):
        """A message that was still unread when the question was asked closes it too."""
        written = sum(each.was_explicit and each.thread in job.threads for each in self.messages)
        return job.lifts + written + sum(each.was_explicit for each in job.read)

    def weigh(self):
        """A request stays owed only while the gate would still rate it explicit."""
        for message in self.messages:
            if message.delivered:
                message.was_explicit |= "explicit" in self.strengths(message)
                message.owed &= self.team.strength(message, follow_up=False) == "explicit"

    def stop_thread(self, stop, only=None):
        """A message stops the Tickets whose own Thread it was written in, or the one that it names."""
        for job in self.jobs.values():
            if job.name == only or (not only and job.owns(stop)):
                self.stop(job, stop)
        if not only:
            self.stops[stop.thread] = max(self.stops[stop.thread], stop.number)
        for message in self.messages:
            if message.thread == stop.thread and message.is_before(stop):
                message.owed = False

    def stop(self, job, stop=None):
        job.hushed_at = self.step
        if job.is_open and job.stopped_at is None:
            job.stopped_at = self.step
        for message in self.messages:
            if message.thread in job.threads and (not stop or message.is_before(stop) or message is job.request):
                message.owed = False
