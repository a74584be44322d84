"""Identity is the Source's id, not the name."""

import pytest

from policy import versions
from policy.schema import Policy
from policy.standing import standing_of

pytestmark = pytest.mark.django_db


def listing(**lists):
    return Policy.model_validate({"sources": {"widgets": lists}})


def standing(policy, actor_id, name, *, is_bot=False, source="widgets"):
    return standing_of(policy, source, actor_id=actor_id, name=name, is_bot=is_bot)


@pytest.mark.parametrize("allowed", [["alice"], ["@Alice"], [" ALICE "], "bob, alice", ["bob; @alice"]])
def test_names_are_taken_as_people_type_them(allowed):
    assert standing(listing(allowed=allowed), "1", "aLiCe") == "listed"


def test_renamed_person_stays_listed_and_whoever_takes_the_name_is_not():
    policy = listing(allowed=["alice"])
    assert standing(policy, "1", "alice") == "listed"
    assert standing(policy, "1", "alice-at-acme") == "listed"
    assert standing(policy, "2", "alice") == "unlisted"


def test_name_that_leaves_the_list_loses_its_pin():
    policy = listing(allowed=["alice"])
    standing(policy, "1", "alice")
    versions.save(listing(allowed=[]), author="test")
    assert standing(policy, "2", "alice") == "listed"


def test_app_is_not_the_person_of_the_same_name():
    assert standing(listing(allowed=["alice"]), "9", "alice[bot]", is_bot=True) == "unlisted_bot"


def test_bot_list_outranks_the_allowed_list():
    assert standing(listing(allowed=["ci"], bots=["ci"]), "3", "ci") == "listed_bot"


def test_deleted_account_is_never_listed():
    assert standing(listing(allowed=["ghost"]), "", "ghost") == "unlisted"


def test_source_without_a_table_allows_nobody():
    assert standing(listing(allowed=["alice"]), "1", "alice", source="gadgets") == "unlisted"
