"""What every move has at hand."""

from django.utils import timezone
from hypothesis import note

from superagent.core.effects.models import Effect
from superagent.core.tickets.models import Mandate, Ticket
from superagent.work.models import Work
from tests.core.machine import posts
from tests.core.machine.history import History, Job, Message
from tests.core.machine.holders import DAY, Holders


class Scene:
    def __init__(self, installation, model, dice, team, reached):
        self.installation, self.dice, self.reached = installation, dice, reached
        self.history = History(team)
        self.holders = Holders(model)
        self.receiver = posts.Receiver(installation, self.history)
        self.paused = False
        self.due, self.is_delayed, self.unsent = [], False, set()
        installation.configure(team.tables)
        self.look()

    def note(self, what):
        """A failure prints these as its story."""
        note(f"{self.history.step:3} {what}")

    def reach(self, state):
        self.reached[state] += 1
        self.note(f"    ({state})")

    def due_of(self, *kinds):
        return [row for row in self.due if row.kind in kinds]

    def add_message(self, author, thread, scope, text, *, addressed, is_bare_stop):
        number = len(self.history.messages) + 1
        message = Message(number, author, thread, scope, addressed, is_bare_stop, text)
        self.history.messages.append(message)
        self.note(f"{author} writes message {number} in {thread}: {text}")
        return message

    def arrived(self, message):
        """The installation has taken this message for the first time."""
        history, message.delivered = self.history, True
        if message.addressed and history.team.strength(message, follow_up=False) == "explicit":
            message.owed = not history.is_covered(message)
            if message.is_bare_stop:
                self.reach("bare stop")
                history.stop_thread(message)

    def look(self, answer=None):
        """Take in what a step has brought about."""
        self.holders.stop_the_clock()
        rows, claimable = Work.objects.order_by("id"), set(Work.objects.claimable().values_list("id", flat=True))
        pending = Effect.objects.filter(state="pending").values_list("ticket_id", "not_before")
        soon = timezone.now() + DAY / 2
        self.due = [row for row in rows if row.id in claimable]
        self.unsent = {ticket_id for ticket_id, _ in pending}
        self.is_delayed = any(moment > soon for moment in [*(row.due_at for row in rows), *(at for _, at in pending)])
        for ticket_id, name, outcome in Ticket.objects.order_by("id").values_list("id", "name", "outcome"):
            job = self.history.jobs.get(ticket_id) or self._meet(ticket_id, name, answer)
            if job.is_open and outcome:
                job.lifts += 1
                self.note(f"    {name} ends as {outcome}")
            elif not job.is_open and not outcome:
                self.reach("resume")
                self.history.resumed.append((job, self.history.team, self.history.strengths(job.request)))
            job.is_open = not outcome
        for post in self.receiver.collect():
            self.reach(f"sent {post.purpose}")
        self.history.weigh()

    def _meet(self, ticket_id, name, answer):
        history, mandate = self.history, Mandate.objects.filter(pk=ticket_id).values().get()
        request = history.message_of(mandate["trigger_id"])
        history.jobs[ticket_id] = Job(
            ticket_id,
            name,
            request,
            mandate,
            history.team,
            answer,
            history.strengths(request),
            history.is_covered(request),
            threads={request.thread: request.number},
            read=list(answer.requests) if answer else [],
        )
        self.reach("inferred accept" if answer and answer.task == "assess" else "accept")
        self.note(f"    {name} stands on message {request.number}")
        return history.jobs[ticket_id]
