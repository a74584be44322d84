"""Whose commits they are, and what GitHub refuses in a push. Every key is made as the test runs."""

import subprocess

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from pydantic import ValidationError

from executor.directories import TicketDirectory, remove_tree
from executor.git import own_commits
from executor.git.authorship import Author
from executor.git.command import git
from executor.git.destination import Destination
from sources.github.settings import AccountSettings
from superagent.core.ports.forge import Committer
from superagent.demo.standins.github.git import rulesets
from tests.support.executor.clone import Clone
from tests.support.executor.publishing import WORKFLOW, assert_kept_back, committing
from tests.support.model_scripts import FIX, PUBLISH, READY, shell
from tests.support.world import configure


class Key:
    """By default ECDSA, whose signatures differ each time: only remembering can keep a commit from being made twice."""

    def __init__(self, directory, made=None):
        made = made or ec.generate_private_key(ec.SECP256R1())
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption())
        self.private = made.private_bytes(*form).decode().strip()
        self.public = made.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
        (signers := directory / "signers").write_bytes(b"agent " + self.public)
        self.verifying = ("-c", f"gpg.ssh.allowedSignersFile={signers}")

    def configure(self):
        configure(f"github.main.signing_key = '''{self.private}'''")


@pytest.mark.slow
def test_worker_cannot_publish_in_a_persons_name(world):
    as_alice = "GIT_COMMITTER_NAME=alice git commit -q --allow-empty -m Hers --author 'alice <alice@example.com>'"
    ticket = world.run(shell(as_alice), PUBLISH, *FIX)
    names = world.repository.bare.git("log", "--format=%an %ae %cn %ce", f"main..{ticket.branch}").split()
    assert names == ["acme-agent", "acme-agent@users.noreply.github.com"] * 4


@pytest.mark.slow
def test_signed_commits_survive_a_refusal_repeats_merges_and_a_lost_directory(world, tmp_path, settings):
    rulesets.require_signatures(world.repository)
    many = shell("for each in $(seq 2); do git commit -q --allow-empty -m Step; done")
    merges = shell("git merge -q --no-edit origin/main && git pull -q --no-rebase origin $(git branch --show-current)")
    world.run(
        *(many, *FIX),
        *(PUBLISH, PUBLISH, READY),
        *(committing("touch later"), merges, PUBLISH, READY),
        *(committing("touch rebuilt"), PUBLISH, READY),
    )
    assert_kept_back(world, "`signing_key`")

    (key := Key(tmp_path)).configure()
    world.github.drop("POST", "git-receive-pack", after=True)
    world.write("@acme-agent you have a key now")
    [pull] = world.repository.pulls
    world.repository.commit("main", {"upstream": ""})
    world.repository.commit(pull.head, {"greet.sh": "A colleague's change of the same line\n"}, author=world.alice)
    world.write("@acme-agent one more change")
    files = [file.read_bytes() for file in settings.WORK_DIRECTORY.rglob("*") if file.is_file()]
    assert key.private.splitlines()[3].encode() not in b"".join([*files, *(call.raw for call in world.model.calls)])
    remove_tree(TicketDirectory(world.ticket.id).root)
    world.write("@acme-agent and a last one")

    log = world.repository.bare.git(*key.verifying, "log", "--format=%an %G?", f"main..{pull.head}").splitlines()
    assert sorted(log) == [*["acme-agent G"] * 6, "alice N"]
    assert not [result for result in world.results[4:] if result.startswith("Error")]
    assert world.ticket.stage == "person/review"


@pytest.mark.parametrize(
    "make", [lambda: None, ed25519.Ed25519PrivateKey.generate, lambda: rsa.generate_private_key(65537, 2048)]
)
def test_commit_is_made_once_with_its_tree_message_and_date(tmp_path, make):
    clone, key, kept = Clone(tmp_path), Key(tmp_path, make()), tmp_path / "kept.git"
    committer = Committer("代理", "agent@example.com", key.private)

    def publish(message):
        clone.commit({"file": message}, message)
        received = clone.hand_over()
        destination = Destination(clone.mirror, kept, base=received.upstream[0], tip=None, start=received.upstream[0])
        return received.sha, own_commits.assemble(received.sha, destination, Author(kept, committer)).sha

    _, first = publish("One")
    original, second = publish("二\n\n#2 is a body")
    assert git(kept, "rev-parse", f"{second}^") == first
    assert len({git(kept, "log", "-1", "--format=%T %ad %cd %B", each) for each in (original, second)}) == 1
    assert git(kept, *key.verifying, "log", "-2", "--format=%an %G?", second) == "代理 G\n代理 G"


def test_key_that_cannot_sign_is_refused_with_the_cause(tmp_path):
    key = Key(tmp_path)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-a", "1", "-N", "phrase", "-f", tmp_path / "key"], check=True)
    lines = key.private.splitlines()
    for given, cause in {
        (tmp_path / "key").read_text(): "no passphrase",
        "\n".join(lines[:2] + lines[3:]): "damaged",
        key.public.decode(): "not a public key",
        "-----BEGIN PGP PRIVATE KEY BLOCK-----": "OpenPGP keys are not supported",
    }.items():
        with pytest.raises(ValidationError, match=cause):
            AccountSettings(token="token", signing_key=given)


def test_workflow_that_github_refuses_is_kept_and_the_remedy_named(world):
    configure("sources.widgets.protected_paths = []")
    rulesets.deny_workflows(world.repository)
    ticket = world.run(committing(WORKFLOW), PUBLISH, READY)
    assert_kept_back(world, "the Workflows permission")
    kept = TicketDirectory(ticket.id).kept
    assert git(kept, "show", f"{git(kept, 'rev-parse', '--glob=refs/kept')}:.github/workflows/ci.yml") == "on: push"
