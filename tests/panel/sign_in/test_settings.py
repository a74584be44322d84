"""The `[sign_in]` tables, in a file and in the admin."""

import pytest

from superagent.ops.configuration import documents
from superagent.ops.configuration.config_file import BadKeys
from superagent.ops.configuration.export import as_toml
from superagent.ops.configuration.sign_in_providers import GitHubProvider, configured
from tests.support.panel.forms import save
from tests.support.panel.sign_in import CLIENT_SECRET, openid_table
from tests.support.world import configure

TABLE = openid_table("https://id.example")
GITHUB = '[sign_in.hub]\nkind = "GitHub"\nclient_id = "a"\nclient_secret = "b"\n'


def test_table_outlasts_other_files_and_its_own_export(db):
    configure(openid_table("HTTPS://ID.example/Realm/.well-known/openid-configuration") + 'groups = ["", " Web "]')
    before = documents.current()

    configure("execution.max_workers = 3")
    configure(exported := as_toml())

    assert documents.changed_keys(before, documents.current()) == ["execution.max_workers"]
    assert CLIENT_SECRET not in exported + str(before)
    provider = configured()["company"]
    assert (provider.authority, [each.name for each in provider.groups]) == ("https://id.example/Realm", ["Web"])


@pytest.mark.parametrize(
    ("toml", "error"),
    [
        (openid_table("http://id.example"), "company.issuer: must start with https://"),
        (TABLE + 'people = ["alice"]', r"people\[0\].name: must be one email address"),
        (TABLE + 'groups = [{name = "a", role = "owner"}]', r"groups\[0\].role: must be 'viewer'"),
        (TABLE.replace(CLIENT_SECRET, ""), "client_secret: is required"),
        (TABLE + TABLE.replace("company", "second"), "company has the same address"),
        (TABLE.replace("oidc", "saml"), "kind: must be one of: github, oidc"),
        (GITHUB + 'url = "https://api.github.com"', "url: must be the site's address"),
        (GITHUB + 'people = ["Alice Smith"]', "must be one GitHub login"),
        (GITHUB + 'groups = ["acme/Web Team"]', "must be ORG or ORG/TEAM"),
    ],
)
def test_mistake_names_its_key(db, toml, error):
    with pytest.raises(BadKeys, match=error):
        configure(toml)


def test_each_kind_of_github_has_its_api():
    sites = ["https://GitHub.com/", "https://www.github.com:443", "https://acme.ghe.com", "https://git.acme.example"]
    apis = [GitHubProvider(kind="github", client_id="a", client_secret="b", url=site).api for site in sites]
    assert apis == [*["https://api.github.com"] * 2, "https://api.acme.ghe.com", "https://git.acme.example/api/v3"]


def test_form_adds_a_provider_and_sends_its_secret_to_no_new_issuer(admin, settings):
    settings.PUBLIC_URL = "https://agent.example"
    typed = {"name": "company", "new.issuer": "https://id.example", "new.client_id": "a", "new.client_secret": "b"}
    page = save(admin, "/admin/sign-in/new/oidc/", typed | {"new.people[0].name": "Kim@example.com"}, follow=True)

    assert "https://agent.example/sign-in/company/callback/" in page.text
    assert [each.name for each in configured()["company"].people] == ["kim@example.com"]
    moved = save(admin, "/admin/sign-in/providers/company/", {"sign_in.company.issuer": "https://other.example"})
    assert "Type this secret again" in moved.text
    assert admin.get("/admin/setting/sign_in.company.issuer/")["Location"].startswith(
        "/admin/sign-in/providers/company/"
    )
