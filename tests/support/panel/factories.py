"""These factories make rows for pages to read. The rows belong to the Source `widgets`, which `install()` sets up."""

import json
from itertools import cycle

from django.utils import timezone
from factory import LazyAttribute, LazyFunction, RelatedFactory, SelfAttribute, Sequence, SubFactory, post_generation
from factory.django import DjangoModelFactory

from executor.models import Setup, Step
from executor.setup_plan import CommandResult, Environment, Project
from policy import versions
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.lessons.models import Lesson
from superagent.core.threads.models import Candidate, Delivery, Thread, Trigger
from superagent.core.tickets.models import Mandate, PullRequest, Report, Subscription, Ticket
from superagent.ops.setup import project_tests
from superagent.work.models import Work
from tests.support.world import configure


def install():
    """A configuration that names no server: nothing may run on it."""
    configure("""
        models.default = { provider = "openai-compatible", name = "m", base_url = "http://model.invalid/v1" }
        github.main = { api_url = "http://github.invalid", token = "a-test-token", login = "acme-agent" }
        sources.widgets = { kind = "github", account = "main", repository = "acme/widgets" }
        policy.sources.widgets.allowed = ["alice"]
    """)


def tried(*codes, source="widgets", output="", state="ready", made=None, **fields):
    """A Source's set-up, as a trial leaves it whose test commands have ended with these codes."""
    project_tests.request_test_run(source)
    Work.objects.filter(kind="setup", key=source).delete()
    made = made or Environment(projects=[Project(directory=".", ecosystem="python", manager="uv", tests=["pytest"])])
    commands = cycle([(each.directory, command) for each in made.projects for command in each.tests])
    results = [
        CommandResult(directory=directory, command=command, code=code, output=output).model_dump()
        for code, (directory, command) in zip(codes, commands, strict=False)
    ]
    now = timezone.now()
    fields = {"tests": results, "started_at": now, "ended_at": now} | fields
    Setup.objects.filter(source=source).update(state=state, result=made.model_dump(mode="json"), **fields)


class ThreadFactory(DjangoModelFactory):
    class Meta:
        model = Thread

    class Params:
        number = Sequence(lambda n: 1000 + n)

    source_id = "widgets"
    key = LazyAttribute(lambda row: f"acme/widgets#{row.number}")
    name = SelfAttribute("key")
    title = "The greeting has a typo"
    url = LazyAttribute(lambda row: f"https://github.example/acme/widgets/issues/{row.number}")
    private = False


class CandidateFactory(DjangoModelFactory):
    class Meta:
        model = Candidate

    thread = SelfAttribute("trigger.thread")
    state = "decided"


class TriggerFactory(DjangoModelFactory):
    class Meta:
        model = Trigger
        skip_postgeneration_save = True

    thread = SubFactory(ThreadFactory)
    source_id = SelfAttribute("thread.source_id")
    key = Sequence(str)
    scope = "comments"
    actor_name = "alice"
    actor_id = LazyAttribute(lambda row: f"id-of-{row.actor_name}")
    actor_is_bot = False
    addressing = "mention"
    text = "@acme-agent please fix this"
    url = LazyAttribute(lambda row: f"{row.thread.url}#issuecomment-{row.key}")
    happened_at = LazyFunction(timezone.now)
    candidate = RelatedFactory(CandidateFactory, "trigger")


class DecisionFactory(DjangoModelFactory):
    """`DecisionFactory(thread=..., about=[trigger])`"""

    class Meta:
        model = Decision
        skip_postgeneration_save = True

    thread = SubFactory(ThreadFactory)
    kind = "ignore"
    reasons = ["gate_refused", "unlisted_addressed"]
    policy_version = LazyFunction(versions.current)

    @post_generation
    def about(self, create, triggers):
        self.triggers.add(*triggers or ())


class MandateFactory(DjangoModelFactory):
    class Meta:
        model = Mandate

    trigger = SubFactory(TriggerFactory, thread=SelfAttribute("..ticket.thread"), candidate__state="owned")
    policy_version = LazyFunction(versions.current)
    strength = "explicit"
    basis = "listed_addressed"
    workplace_id = "widgets"
    repository = "acme/widgets"
    scope = "Only the typo."
    request = {}


class SubscriptionFactory(DjangoModelFactory):
    class Meta:
        model = Subscription

    thread = SelfAttribute("ticket.thread")
    own = True


class TicketFactory(DjangoModelFactory):
    class Meta:
        model = Ticket
        skip_postgeneration_save = True

    name = Sequence(lambda n: f"typo-{n}-fix")  # an accepted Ticket's name ends in its number, so the two never meet
    title = "Fix the typo"
    thread = SubFactory(ThreadFactory)
    stage = "working"
    mandate = RelatedFactory(MandateFactory, "ticket")
    subscription = RelatedFactory(SubscriptionFactory, "ticket")


class ReportFactory(DjangoModelFactory):
    """It becomes its Ticket's latest."""

    class Meta:
        model = Report
        skip_postgeneration_save = True

    status = "ready"
    summary = "The typo is fixed."

    @post_generation
    def latest(self, create, _):
        Ticket.objects.filter(id=self.ticket_id).update(report=self)


class PullRequestFactory(DjangoModelFactory):
    class Meta:
        model = PullRequest

    thread = SubFactory(ThreadFactory)
    url = LazyAttribute(lambda row: row.thread.url.replace("/issues/", "/pull/"))
    state = "open"
    draft = False


class EffectFactory(DjangoModelFactory):
    class Meta:
        model = Effect

    class Params:
        text = "I will fix the typo."

    allowance = Sequence(str)
    purpose = "answer"
    payload = LazyAttribute(lambda row: {"do": "say", "text": row.text})
    thread = SubFactory(ThreadFactory)
    state = "sent"
    ended_at = LazyFunction(timezone.now)


class DeliveryFactory(DjangoModelFactory):
    class Meta:
        model = Delivery

    source_id = "widgets"
    kind = "github"
    receiver = "main"
    guid = Sequence(lambda n: f"guid-{n}")
    event = "issue_comment"
    outcome = "stored"


class StepFactory(DjangoModelFactory):
    class Meta:
        model = Step

    class Params:
        parts = [{"part_kind": "text", "content": "I will look at the greeting."}]

    message = LazyAttribute(lambda row: json.dumps({"parts": row.parts}))


class LessonFactory(DjangoModelFactory):
    class Meta:
        model = Lesson

    ticket = SubFactory(TicketFactory)
    trigger = SelfAttribute("ticket.mandate.trigger")
    workplace_id = "widgets"
    repository = "acme/widgets"
    text = SelfAttribute("trigger.text")
    sentence = SelfAttribute("text")
    fingerprint = Sequence(str)
