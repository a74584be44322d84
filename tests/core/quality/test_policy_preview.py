from policy import versions
from policy.models import Pin
from policy.schema import Policy
from superagent.core.quality.policy_preview import preview
from tests.support.panel.factories import TicketFactory, TriggerFactory, install


def test_preview_names_the_messages_and_tickets_and_changes_nothing(db):
    install()
    ticket = TicketFactory()
    *_, latest = TriggerFactory.create_batch(2, actor_name="bob")
    TriggerFactory(actor_name="mallory")
    assert preview(versions.current().policy).messages == 0
    found = preview(Policy.model_validate({"sources": {"widgets": {"allowed": ["bob"]}}}))
    assert [(each.latest, each.count, each.before, each.after) for each in found.shifts] == [
        (latest, 2, "refused", "explicit"),
        (ticket.mandate.trigger, 1, "explicit", "refused"),
    ]
    assert (found.messages, found.tickets, Pin.objects.count(), ticket.inputs.count()) == (3, [ticket], 0, 0)
