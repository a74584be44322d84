"""Replacing the secret key, and going on without a lost one."""

import gzip
import io
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.config import issued_secrets, store
from superagent.config.models import IssuedSecret
from superagent.config.secrets import WrongKey, seal, unseal
from superagent.core.declined import Declined
from superagent.ops import database
from superagent.ops.backups import restoring, saving
from superagent.ops.backups.format import BadBackup
from superagent.ops.configuration.export import as_toml
from superagent.ops.keys import forgetting, key_files, rotation
from superagent.work import pause
from tests.support.model_scripts import FIX
from tests.support.world import configure

pytestmark = pytest.mark.django_db(transaction=True)

ACCOUNTS = '[github.main]\ntoken = "ghp_first"\nwebhook_secret = "hush"\n[github.other]\ntoken = "ghp_second"\n'
SECRETS = {"github.main.token": "ghp_first", "github.main.webhook_secret": "hush", "github.other.token": "ghp_second"}


@pytest.fixture(autouse=True)
def key_file(settings, tmp_path, redis_server):
    settings.STATE_DIRECTORY, settings.WORK_DIRECTORY = tmp_path, tmp_path / "work"
    (file := tmp_path / "secret_key").write_text(settings.SECRET_KEY)
    return file


def backup():
    saving.write(file := io.BytesIO())
    return file


def restart(settings, key):
    settings.SECRET_KEY = key
    store._load.cache_clear()
    database.prepare()


def test_rotation_leaves_nothing_in_any_table_that_the_old_key_reads(world, settings, key_file):
    world.as_app()
    world.run(*FIX)
    before, issued = store.current().secrets_by_key, issued_secrets.known()
    rotation.rotate()
    restart(settings, key_file.read_text())
    assert (store.current().secrets_by_key, issued_secrets.known()) == (before, issued)
    encrypted = re.findall(r"gAAAAA[\w=-]{90,}", gzip.decompress(backup().getvalue()).decode())
    assert set(map(unseal, encrypted)) == {*before.values(), *issued}
    assert key_file.stat().st_mode & 0o777 == 0o600


def test_rotation_that_fails_changes_nothing(settings, key_file, monkeypatch):
    configure(ACCOUNTS)
    monkeypatch.setattr("superagent.ops.audit.record", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        rotation.rotate()
    restart(settings, key_file.read_text())
    assert store.current().secrets_by_key == SECRETS


def test_process_with_the_old_key_writes_no_secret():
    rotation.rotate()
    with pytest.raises(WrongKey):
        configure(ACCOUNTS)
    with pytest.raises(WrongKey):
        issued_secrets.keep("a token", "ghs_issued", timezone.now() + timedelta(hours=1))
    assert not IssuedSecret.objects.exists()


def test_older_backup_is_restored_under_the_new_key(settings, key_file):
    configure(ACCOUNTS)
    older = backup()
    restart(settings, rotation.rotate())
    restoring.restore(older, replace=True)
    restart(settings, key_file.read_text())
    assert store.current().secrets_by_key == SECRETS


def test_mistyped_key_destroys_nothing(settings, key_file):
    configure(ACCOUNTS)
    with pytest.raises(WrongKey, match="key forget-secrets"):
        restart(settings, "mistyped")
    with pytest.raises(WrongKey):
        rotation.rotate()
    with pytest.raises(Declined, match=str(key_file)):
        forgetting.forget_unreadable()
    restart(settings, key_file.read_text())
    assert (forgetting.forget_unreadable(), pause.is_paused()) == ([], False)
    assert (store.current().secrets_by_key, len(key_files.all_keys())) == (SECRETS, 1)


def test_lost_secrets_are_entered_one_by_one_and_then_work_resumes(settings, key_file):
    configure(ACCOUNTS)
    document = store.current().document
    document["github"]["main"]["webhook_secret"] = {"sealed": seal("readable", "a new key")}
    store.replace(document)
    key_file.write_text("a new key")
    settings.SECRET_KEY = "a new key"
    assert forgetting.forget_unreadable() == ["github.main.token", "github.other.token"]
    restart(settings, "a new key")

    configure(as_toml())
    configure('github.main.token = "ghp_first"')
    assert (store.current().lost_secrets, pause.is_paused()) == (["github.other.token"], True)
    configure('github.other.token = "ghp_second"')
    assert (store.current().lost_secrets, pause.is_paused()) == ([], False)
    assert store.current().secrets_by_key == SECRETS | {"github.main.webhook_secret": "readable"}


def test_backup_whose_key_is_lost_is_restored_without_its_secrets(settings, key_file):
    configure(ACCOUNTS)
    file = backup()
    key_file.write_text("a new key")
    settings.SECRET_KEY = "a new key"
    with pytest.raises(BadBackup, match="--forget-secrets"):
        restoring.restore(file, replace=True)
    restoring.restore(file, replace=True, forget_secrets=True)
    restart(settings, "a new key")
    assert store.current().lost_secrets == sorted(SECRETS)
    configure(ACCOUNTS)
    assert pause.is_paused()  # as after any restore
