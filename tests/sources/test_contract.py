"""What every kind of Source promises the core. A new kind adds its way of writing to `SPEAKERS`."""

import inspect
import re
from dataclasses import dataclass
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest
from django.conf import settings
from django.utils import timezone

import superagent.core
from sources.operator import messages
from superagent.core.effects.models import Effect
from superagent.core.ports.channel import Channel, Outgoing, Reaction
from superagent.core.ports.events import Actor
from superagent.core.ports.failures import Gone, OutcomeUnknown, Refused, RetryLater
from superagent.core.ports.forge import Workplace
from superagent.core.ports.source_kind import SourceKind, source_kind
from superagent.core.threads.models import Trigger
from superagent.core.tickets.speech import agent_messages
from superagent.demo.standins.server import StandIn
from superagent.ops.configuration import documents
from tests.support.feishu_team import Team


@dataclass
class Speaker:
    """An allowed person at one Source, who addresses the agent."""

    ask: object  # opens a conversation with this text, and returns what `repeat` and `follow_up` take
    follow_up: object
    repeat: object = None  # delivers its event again
    service: StandIn | None = None


def github_speaker(world, request):
    return Speaker(
        ask=lambda text: world.request(f"@acme-agent {text}"),
        follow_up=lambda comment, text: world.issue.comment(world.alice, f"@acme-agent {text}"),
        repeat=lambda comment: world.github.redeliver(comment.delivery),
        service=world.github,
    )


def feishu_speaker(world, request):
    team = Team(feishu := request.getfixturevalue("feishu")).install(world.url)
    world.work("short")
    return Speaker(
        ask=lambda text: team.ask(f"@agent {text}"),
        follow_up=lambda message, text: message.reply(team.alice, f"@agent {text}", in_topic=True),
        repeat=lambda message: feishu.deliver(feishu.event_of(message)),
        service=feishu,
    )


def operator_speaker(world, request):
    alice = Actor(id="1", name="alice")
    return Speaker(
        ask=lambda text: messages.request("widgets", text, alice),
        follow_up=lambda trigger, text: messages.reply(world.ticket, text, alice),
    )


SPEAKERS = {"github": github_speaker, "feishu": feishu_speaker, "operator": operator_speaker}


@pytest.fixture(params=settings.SOURCE_KINDS)
def kind(request):
    return request.param


@pytest.fixture
def speaker(kind, world, request):
    return SPEAKERS[kind](world, request)


def assert_implements(implementation, protocol):
    assert all(hasattr(implementation, name) for name in protocol.__annotations__)
    for name, method in inspect.getmembers(protocol, inspect.isfunction):
        if not name.startswith("_"):
            _, *wanted = inspect.signature(method).parameters
            assert list(inspect.signature(getattr(implementation, name)).parameters) == wanted, name


def test_kind_implements_the_whole_port(kind):
    assert_implements(source_kind(kind), SourceKind)
    assert source_kind(kind).group_problem("no such group")


def test_request_is_stored_once_worked_on_and_can_be_stopped(kind, world, speaker):
    asked = speaker.ask("fix the \0 typo")
    if speaker.repeat:
        speaker.repeat(asked)
    trigger = Trigger.objects.get()
    source, port = trigger.source, source_kind(kind)
    assert (source.kind, trigger.is_addressed, trigger.sender_name) == (kind, True, "alice")
    assert trigger.text.endswith("fix the \ufffd typo")
    table = documents.current()["sources"].get(source.name)
    assert trigger.scope in port.scopes(table and port.settings_schema.model_validate(table))

    world.work("evals", "short")
    mandate = world.ticket.mandate
    assert (mandate.strength, mandate.place_of_work) == ("explicit", Workplace("widgets", "acme/widgets"))
    assert list(port.troubles()) == []

    speaker.follow_up(asked, "stop")
    world.work("short")
    assert world.ticket.outcome == "stopped"
    assert list(Effect.objects.values_list("purpose", "state")) == [("reaction", "sent")] * 2


@pytest.mark.slow
def test_channel_says_a_message_once_reads_it_back_and_fails_in_four_ways(world, speaker):
    speaker.ask("fix the typo")
    trigger = Trigger.objects.get()
    thread, channel = trigger.thread, trigger.thread.channel()
    assert_implements(channel, Channel)
    assert (channel.describe().key, channel.describe().private) == (thread.key, thread.private)
    assert channel.find(Outgoing("Never sent.", "0" * 32), timezone.now() - timedelta(days=1)) is None
    assert channel.attachments(["no image here"], 4) == []
    channel.react(trigger.handle, Reaction.NOTED)
    channel.react(trigger.handle, Reaction.NOTED)

    if speaker.service:
        speaker.service.drop("POST", "/(comments|reply)$", after=True)
    agent_messages.say_cannot_start(trigger, "Not now.")
    world.work("short")
    world.later("short")
    (said,) = [message for message in channel.read(10) if message.actor.is_agent]
    assert "Not now." in said.text
    assert channel.read(1) == [said]
    assert (Effect.objects.get().state, Effect.objects.get().url) == ("sent", said.url)

    failures, keys = {404: Gone, 422: Refused, 502: OutcomeUnknown, 429: RetryLater}, count()
    for status, failure in failures.items() if speaker.service else []:
        speaker.service.fail("POST", "/(comments|reply|messages)$", status, times=None)
        with pytest.raises(failure):
            channel.send(Outgoing("Hello", f"{next(keys):032}"))
        speaker.service.clear_faults()


def test_core_names_no_kind():
    """A comment after code may give an example. "Operator" also means a person, so only its Source counts."""
    naming = re.compile(r"github|feishu|\blark|sources\.operator|['\"]operator['\"]|OperatorKind", re.IGNORECASE)
    files = list(Path(superagent.core.__file__).parent.rglob("*.py"))
    assert len(files) > 50
    lines = ((file.name, line.partition("  # ")[0]) for file in files for line in file.read_text().splitlines())
    assert [(name, line) for name, line in lines if naming.search(line)] == []
