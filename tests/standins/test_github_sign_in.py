from urllib.parse import parse_qsl, urlsplit

import requests

from tests.support.panel.sign_in import hub

__all__ = ["hub"]


def test_code_gives_one_token_which_reads_memberships(hub):
    hub.visitor = hub.user("alice")
    hub.join(hub.visitor, "acme/web", "pending")
    asked = {"client_id": hub.client_id, "redirect_uri": "http://localhost/back", "scope": "read:org"}
    back = requests.get(f"{hub.url}/login/oauth/authorize", asked, allow_redirects=False).headers["Location"]
    sent = dict(parse_qsl(urlsplit(back).query), client_id=hub.client_id, client_secret=hub.client_secret)

    first, second = (requests.post(f"{hub.url}/login/oauth/access_token", sent) for _ in range(2))

    assert (second.status_code, second.text) == (200, "error=bad_verification_code")
    headers = {"Authorization": f"Bearer {dict(parse_qsl(first.text))['access_token']}"}
    for path in ["user/memberships/orgs/acme", "orgs/acme/teams/web/memberships/alice"]:
        assert requests.get(f"{hub.url}/api/v3/{path}", headers=headers).json()["state"] == "pending"
