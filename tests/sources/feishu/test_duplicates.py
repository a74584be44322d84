"""The same bug on GitHub and in a chat."""

import pytest

from superagent.core.tickets.models import Ticket
from tests.support.duplicate_requests import as_duplicate, ask

IN_CHINESE = "@agent 欢迎语里的 Welcom 拼错了，改成 Welcome 吧"


def test_requester_in_a_chat_is_pointed_to_the_issue(world, team):
    world.accept()
    world.play(route=as_duplicate)
    team.ask(IN_CHINESE)
    world.work("evals", "short")
    assert (team.said, Ticket.objects.count()) == ([f"I am already working on this: {world.issue.html_url}"], 1)


@pytest.mark.slow
@pytest.mark.parametrize("private", [True, False])
def test_chats_ticket_is_pointed_to_only_from_a_private_repository(world, team, private):
    world.repository.private = private
    world.play(route=as_duplicate)
    team.ask(IN_CHINESE)
    world.work("evals")
    ask(world, "Welcom", "it should be Welcome")
    assert [team.group.id in said for said in world.said] == ([True] if private else [])
    assert Ticket.objects.count() == (1 if private else 2)
