"""This begins the creation of a GitHub App from the panel's page."""

import html
import json
import re


def begin(client, github, **fields):
    """The manifest and the state that the page would send to GitHub."""
    page = client.post("/connect/github/", {"account": "main", "server": github.url} | fields)
    manifest = json.loads(html.unescape(re.search(r'name="manifest" value="([^"]+)"', page.text)[1]))
    return manifest, re.search(r"/settings/apps/new\?state=([\w-]+)", page.text)[1]
