"""What counts in an OpenID Connect provider's claims."""

import pytest

from panel.sign_in.admission import admit
from panel.sign_in.openid import visitor_of
from superagent.core.declined import Declined
from superagent.ops.configuration.sign_in_providers import configured
from tests.support.panel.sign_in import openid_table
from tests.support.world import configure

ISSUER = "https://id.example"
KIM = {"email": "KIM@example.com", "email_verified": True}


def gets_in(keys, id_token, userinfo=None):
    configure(openid_table(ISSUER) + keys)
    try:
        return admit("company", ISSUER, visitor_of(configured()["company"], {"sub": "Ab 1"} | id_token, userinfo or {}))
    except Declined:
        return None


@pytest.mark.parametrize(
    ("id_token", "userinfo", "expected"),
    [
        (KIM, {}, True),
        ({}, KIM | {"email_verified": "true"}, True),
        (KIM | {"email_verified": "false"}, {}, False),
        (KIM | {"email_verified": False}, KIM, False),
        ({"email": "kim@example.com", "preferred_username": "kim@example.com"}, {}, False),
        ({"email": "kim@example.com"}, KIM | {"email": "mallory@example.com"}, False),
        (KIM | {"email": "\N{KELVIN SIGN}im@example.com"}, {}, False),
    ],
)
def test_address_counts_only_when_verified(db, id_token, userinfo, expected):
    assert bool(gets_in('people = "Kim@Example.com"', id_token, userinfo)) == expected


def test_userinfo_about_someone_else_is_refused(db):
    with pytest.raises(ValueError, match="someone else"):
        gets_in('people = "kim@example.com"', {}, KIM | {"sub": "another"})


def test_recycled_address_and_another_issuer_inherit_nothing(db):
    kim = gets_in('people = "kim@example.com"', KIM)
    assert gets_in("", KIM | {"sub": "ab 1"}) is None
    assert gets_in("", {"email": "kim.lee@example.com"}) == kim
    configure('sign_in.company = {issuer = "https://other.example", people = "id:Ab 1"}')
    assert admit("company", "https://other.example", visitor_of(configured()["company"], {"sub": "Ab 1"}, {})) != kim


@pytest.mark.parametrize(
    ("claim", "claims", "expected"),
    [
        ("groups", {"groups": [7, "Web, Berlin"]}, True),
        ("groups", {"groups": "Web, Berlin"}, True),
        ("groups", {"groups": "Not Web, Berlin"}, False),
        ("groups", {"groups": ["web, berlin"]}, False),
        ("realm_access.roles", {"realm_access": {"roles": ["Web, Berlin"]}}, True),
        ("https://a.example/groups", {"https://a.example/groups": ["Web, Berlin"]}, True),
    ],
)
def test_group_is_read_from_the_named_claim(db, claim, claims, expected):
    assert bool(gets_in(f'groups = ["Web, Berlin"]\ngroups_claim = "{claim}"', claims)) == expected
