import pytest
from pydantic import ValidationError

from superagent.config.schema import Execution, RepositorySettings


def test_allowed_hosts_get_one_spelling():
    given = ["Example.TEST:443, example.test.:80", "127.0.0.1:08080", "[0::1]"]
    expected = ("example.test", "example.test:80", "127.0.0.1:8080", "[::1]")
    assert RepositorySettings(kind="github", allowed_hosts=given).allowed_hosts == expected


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("*.example.test", "no wildcards"),
        ("https://example.test/simple", "without a scheme or a path"),
        ("user@example.test", "HOST or HOST:PORT"),
        ("bücher.test", "in ASCII"),
        ("example.test:", "HOST or HOST:PORT"),
        ("example.test:65536", "from 1 to 65535"),
    ],
)
def test_bad_host_is_refused_with_the_cause(entry, cause):
    with pytest.raises(ValidationError, match=cause):
        RepositorySettings(kind="github", allowed_hosts=[entry])


@pytest.mark.parametrize("path", ["/", "/proc/1", "/opt/../proc", "tools"])
def test_path_that_would_undo_the_sandbox_is_refused(path):
    with pytest.raises(ValidationError, match="must"):
        Execution(read_only_paths=[path])
