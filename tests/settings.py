"""The product's settings, in a throwaway state directory and cut off from whatever this machine is configured with."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from tests.support.empty_registry import use_only_an_empty_registry

for _name in list(os.environ):
    ours = _name.startswith("SUPERAGENT_") or _name in {"DATABASE_URL", "REDIS_URL"}
    if (
        ours
        or _name.endswith(("_API_KEY", "_BASE_URL"))
        or _name.startswith(("AWS_", "AZURE_"))
        or _name.lower().endswith("_proxy")
    ):
        del os.environ[_name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The acceptance tests start dozens of processes, each of which would compile the whole product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def _throwaway():
    # Under /tmp whatever TMPDIR says: both hold a socket, whose path must be short.
    directory = tempfile.mkdtemp(prefix="superagent-test-", dir="/tmp")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return directory


os.environ["SUPERAGENT_HOME"] = _throwaway()
use_only_an_empty_registry(Path(_throwaway()))
# No test needs the machine's certificates, and each client of a model would spend 40 ms loading them.
for _name in ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO"):
    os.environ.pop(_name, None)
os.environ["SSL_CERT_DIR"] = _throwaway()

match os.environ.get("TEST_DATABASE") or "sqlite":
    case "postgres":
        POSTGRES_DIRECTORY = _throwaway()
        os.environ["DATABASE_URL"] = f"postgresql://superagent@/postgres?host={POSTGRES_DIRECTORY}"
    case "sqlite":
        POSTGRES_DIRECTORY = None
    case _other:
        raise SystemExit(f"TEST_DATABASE: must be sqlite or postgres, not {_other!r}")

from superagent.settings import *  # noqa: E402, F403
from superagent.settings import DATABASES, STATE_DIRECTORY  # noqa: E402

if not POSTGRES_DIRECTORY:
    # A file, as in production: a database in memory has no WAL and locks differently.
    DATABASES["default"]["TEST"] = {"NAME": str(STATE_DIRECTORY / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # no test cuts the power
# For speed: no hashing rounds, and no scan of the static files for each client.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
