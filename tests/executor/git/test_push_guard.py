"""The host's checks on a bundle, with real git and no worker. Every credential here is made up as the test runs."""

import string
import textwrap

import pytest

from executor.git import bundle
from superagent.config import secret_patterns
from tests.support.executor.clone import CONFIGURED, FIXTURE, IN_UPSTREAM, OTHER_KEY, Clone
from tests.support.executor.credentials import TOKEN, key, made_up


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def kinds(text):
    return [found.kind for found in secret_patterns.find(text.encode())]


CREDENTIALS = [
    ("a private key", key()),
    ("a private key", key("PRIVATE KEY", 48)),
    ("a private key", key("PGP PRIVATE KEY BLOCK", headers="Comment: the release key\n\n")),
    ("a private key", key("PRIVATE KEY").replace("\n", "\\n")),
    ("a private key", textwrap.indent(FIXTURE, "    ").replace("\n", "\r\n")),
    ("a GitHub token", TOKEN),
    ("a GitHub token", f"github_pat_{made_up(22)}_{made_up(59)}"),
    ("a GitLab token", f"glpat-{made_up(20)}"),
    ("an AWS access key", f"AKIA{made_up(16, string.ascii_uppercase + '234567')}"),
    ("a Google API key", f"AIza{made_up(35)}"),
    ("a Slack token", f"xoxb-{made_up(12, string.digits)}-{made_up(12, string.digits)}-{made_up(24)}"),
    ("a Stripe key", f"sk_live_{made_up(24)}"),
    ("a model provider's key", f"sk-ant-api03-{made_up(93)}AA"),
    ("a model provider's key", f"sk-proj-{made_up(120)}"),
    ("a model provider's key", f"sk-{made_up(32, '0123456789abcdef')}"),
    ("a package registry's token", f"npm_{made_up(36)}"),
    ("a package registry's token", f"pypi-AgEIcHlwaS5vcmc{made_up(70)}"),
    ("a Hugging Face token", f"hf_{made_up(34, string.ascii_letters)}"),
]
HARMLESS = {
    "a key's header": 'if line == "-----BEGIN RSA PRIVATE KEY-----":',
    "a key left out": "-----BEGIN PRIVATE KEY-----\nMIIE...\n-----END PRIVATE KEY-----\n" + key("CERTIFICATE"),
    "a public key": key("PUBLIC KEY"),
    "a manual's example": "AKIA" + "IOSFODNN7EXAMPLE",
    "one letter": "ghp_" + "x" * 36,
    "the alphabet": "ghp_" + string.ascii_lowercase + string.digits,
    "too short": "ghp_the_token sk-test",
    "a test mode's key": f"sk_test_{made_up(24)}",
    "the end of a word": f"task-{made_up(32, '0123456789abcdef')}",
    "inside encoded data": f"{made_up(20)}AIza{made_up(80)}",
}


@pytest.mark.parametrize(("kind", "text"), CREDENTIALS, ids=[kind for kind, _ in CREDENTIALS])
def test_well_known_credential_is_recognized(kind, text):
    assert kinds(f'value = "{text}"') == [kind]


@pytest.mark.parametrize("text", HARMLESS.values(), ids=HARMLESS)
def test_placeholder_is_no_credential(text):
    assert kinds(f'value = "{text}"') == []


@pytest.mark.parametrize(
    ("files", "message", "said"),
    [
        ({".env": TOKEN}, "Add", "`.env` holds what looks like a GitHub token"),
        ({}, f"Use {TOKEN}", "A commit's message holds what looks like a GitHub token"),
        ({TOKEN: CONFIGURED}, "Add", "A file's name holds"),
        ({"fixture.py": OTHER_KEY}, "Renew", "`fixture.py` holds what looks like a private key"),
        (
            {"big": "\0" * (2**20 - 10) + CONFIGURED},
            "Add",
            "`big` holds one of the configured secrets (`github.main.token`)",
        ),
        ({"big": " " * (2**20 - 10) + OTHER_KEY}, "Add", "`big` holds what looks like a private key"),
    ],
    ids=["file", "message", "name", "another key", "secret across two reads", "key across two reads"],
)
def test_secret_that_a_later_commit_removes_is_found_and_not_repeated(clone, files, message, said):
    clone.commit(files, message)
    clone.git("rm", "-r", ".")
    clone.commit({})
    objection = clone.objection()
    assert said in objection
    assert (TOKEN in objection, CONFIGURED in objection) == (False, False)


def test_test_data_that_upstream_already_has_can_be_edited_and_moved(clone):
    clone.commit({"fixture.py": f"PASSWORD = '{IN_UPSTREAM}'  # or [redacted]\n", "key.pem": FIXTURE})
    clone.commit({"logs.md": "We log a password as '[redacted]'.\n"})
    assert clone.objection() is None


@pytest.mark.parametrize(
    ("path", "text"), [("fixture.py", "WORD = '[redacted]'\n"), ("新 copy.py", "if True:\n  PASSWORD = '[redacted]'")]
)
def test_mask_that_was_pasted_in_a_secrets_place_is_kept_back(clone, path, text):
    clone.commit({path: text})
    said = f"`{path}` has the mask `[redacted]` in place of the value of `sources.widgets.prepare_env.PASSWORD`"
    assert said in clone.objection()


def test_commits_that_unpack_to_too_much_are_kept_back(clone, monkeypatch):
    monkeypatch.setattr("executor.git.scan_commits.MOST_BYTES", 2**20)
    clone.commit({"zeros": "\0" * 2**20})
    assert "more than 1 MB" in clone.objection()


@pytest.mark.parametrize("kind", ["pointer", "link", "directory"])
def test_bundle_that_leads_to_a_repository_on_the_host_is_refused(clone, tmp_path, kind):
    clone.git("bundle", "create", tmp_path / "canary.bundle", "HEAD")
    handed_over = tmp_path / "commits.bundle"
    match kind:
        case "pointer":
            handed_over.write_text(f"gitdir: {clone.path}/.git\n")
        case "link":
            handed_over.symlink_to(tmp_path / "canary.bundle")
        case "directory":
            clone.git("clone", "--bare", ".", handed_over)
    with pytest.raises(bundle.BadBundle):
        clone.receive(handed_over)
