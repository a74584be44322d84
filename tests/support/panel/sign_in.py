"""The providers that the tests of signing in start, and a person's trip to one and back."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from django.test import Client

from superagent.demo.standins.github.sign_in import GitHubWithOAuthApp
from tests.support.github.recording import record

LIBRARY = Path(sys.prefix, "oidc-provider/node_modules/oidc-provider/lib/index.js")
CLIENT_SECRET = "a secret: with+signs/to%encode"


@pytest.fixture
def hub(tmp_path):
    with GitHubWithOAuthApp(tmp_path / "github") as github:
        yield github
    record(github)
    assert not github.crashes


@contextmanager
def openid_server(panel, accounts, authentication="client_secret_basic"):
    """Yields the issuer of a real server whose one client is the provider `company` of the panel at this address."""
    assert LIBRARY.exists(), "scripts/test -m slow installs oidc-provider"
    client = {"client_id": "superagent", "client_secret": CLIENT_SECRET, "token_endpoint_auth_method": authentication}
    client["redirect_uris"] = [f"{panel}/sign-in/company/callback/"]
    settings = json.dumps({"library": LIBRARY.as_uri(), "client": client, "accounts": accounts})
    command = ["node", Path(__file__).with_name("openid_server.mjs"), settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line.strip() for line in server.stdout if line.startswith("http://"))
        finally:
            server.kill()


def openid_table(issuer):
    return f"""[sign_in.company]
        kind = "oidc"
        issuer = "{issuer}"
        client_id = "superagent"
        client_secret = "{CLIENT_SECRET}"
    """


def github_table(hub):
    return f"""[sign_in.github]
        kind = "github"
        url = "{hub.url}"
        client_id = "{hub.client_id}"
        client_secret = "{hub.client_secret}"
    """


def callback_from(hub, user, client, **query):
    """Returns the address to which GitHub sends this user back."""
    hub.visitor = user
    away = client.get("/sign-in/github/", query)["Location"]
    return requests.get(away, allow_redirects=False, timeout=30).headers["Location"]


def sign_in(hub, user, **query):
    """Returns the page on which the user ends up, in a new browser."""
    client = Client()
    return client.get(callback_from(hub, user, client, **query), follow=True)


def standing(page):
    """Returns the name and the role that the page's browser has now, or None if it is not signed in."""
    account = page.client.get("/password/").wsgi_request.user
    role = "admin" if account.is_superuser else "operator" if account.is_staff else "viewer"
    return (account.username, role) if account.is_authenticated else None
