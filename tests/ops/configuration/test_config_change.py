"""The configuration file: all or nothing, and every error names its key."""

from pathlib import Path

import pytest

from policy import versions
from sources.github.settings import settings_of
from superagent.config import store
from superagent.config.models import Configuration
from superagent.core.threads.models import Source
from superagent.ops.configuration import config_change, config_file
from superagent.ops.configuration.config_file import BadConfiguration
from tests.support.configurations import GOOD
from tests.support.world import configure

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _configured():
    configure(GOOD)


@pytest.fixture
def apply_file(tmp_path):
    def apply_file(content):
        (file := tmp_path / "superagent.toml").write_bytes(content)
        return config_change.apply(config_file.read(file), author="test", directory=tmp_path)

    return apply_file


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("execution.max_workers = 17", "execution.max_workers: must be less than or equal to 16"),
        ("execution.max_workers = true", "execution.max_workers: must be a valid integer"),
        ("execution.max_worker = 2", "execution.max_worker: unknown key; did you mean max_workers?"),
        ("execution.ticket_usd = nan", "execution.ticket_usd: must be a finite number"),
        ('execution.read_only_paths = ["opt"]', "execution.read_only_paths[0]: must be an absolute path"),
        ("execution = 3", "execution: must be a table"),
        ('polcy.mode = "off"', "polcy: unknown key; did you mean policy?"),
        ('policy.mode = "always"', "policy.mode: must be 'off', 'observe' or 'auto'"),
        ('policy.sources.gadgets.allowed = ["bob"]', "policy.sources.gadgets: there is no table [sources.gadgets]"),
        ("policy.sources.widgets.admission.chat = {}", "policy.sources.widgets.admission.chat: unknown key; there are"),
        (
            'policy.sources.widgets.admission.issues.unlisted_unaddressed = "explicit"',
            "policy.sources.widgets.admission.issues.unlisted_unaddressed: must be 'inferred' or 'ignore'",
        ),
        ('sources.widgets.account = "other"', "sources.widgets.account: there is no table [github.other]"),
        ('sources.widgets.repository = "widgets"', "sources.widgets.repository: must be OWNER/NAME"),
        ('sources.widgets.kind = "gitlab"', "sources.widgets.kind: must be one of: github"),
        ('sources.gadgets.kind = "github"', "sources.gadgets.account: is required"),
        ('sources."a/b".kind = "github"', "sources.a/b: a name has 1 to 50 letters"),
        (
            'sources.twin = { kind = "github", account = "main", repository = "ACME/widgets" }',
            "sources.twin.repository: the Source widgets already has ACME/widgets",
        ),
        ('github.main.token = { env = "UNSET_TOKEN" }', "github.main.token: the environment variable UNSET_TOKEN is"),
        ('github.main.token = { file = "/no/such/file" }', "github.main.token: cannot read /no/such/file"),
        ("github.main.token = 5", "github.main.token: must be a string"),
        ('github.main.api_url = "api.github.com"', "github.main.api_url: must be an address"),
        ('models.default.provider = "skynet"', "models.default.provider: unknown provider 'skynet'"),
        ('models.eval = { provider = "openai-compatible", name = "m" }', "models.eval.base_url: is required"),
        ('github.main.commit_name = "a\\u0000b"', "github.main.commit_name: must not hold a NUL"),
        ('policy.sources.widgets.allowed = ["a\\u0000"]', "policy.sources.widgets.allowed[0]: must not hold a NUL"),
    ],
)
def test_bad_file_names_the_key_and_changes_nothing(toml, message):
    before = Configuration.objects.get().revision
    with pytest.raises(BadConfiguration) as error:
        configure(f'{toml}\ngithub.second.token = "ghp_a_good_part"')
    assert message in str(error.value)
    assert (Configuration.objects.get().revision, versions.current().number) == (before, 1)
    assert [source.name for source in Source.objects.all()] == ["widgets"]


def test_example_file_applies_as_it_is(monkeypatch):
    for name in ("DEEPSEEK_API_KEY", "GITHUB_TOKEN", "WEBHOOK_SECRET"):
        monkeypatch.setenv(name, "a-secret")
    example = config_file.read(Path(__file__).parents[3] / "superagent.example.toml")
    config_change.apply(example, author="test")
    assert "a-secret" in store.current().secrets


def test_every_error_is_listed_at_once_and_no_secret_is_shown():
    with pytest.raises(BadConfiguration) as error:
        configure('execution.max_workers = 0\ngithub.main.token = "two hushed words"')
    assert len(str(error.value).splitlines()) == 2
    assert "hushed" not in str(error.value)


def test_what_a_file_omits_stays():
    configure('sources.widgets.receive_all = ["issues"]\npolicy.mode = "off"')
    source, account = settings_of("widgets")
    assert (source.repository, source.receive_all) == ("acme/widgets", ("issues",))
    assert account.token.get_secret_value() == "ghp_the_token"
    assert versions.current().policy.of("widgets").allowed == ("alice",)


def test_only_a_change_of_the_policy_makes_a_version():
    assert configure(GOOD.replace("alice", "@Alice") + "[execution]\nmax_workers = 2").policy_version == 1
    assert configure('policy.mode = "AUTO"').policy_version == 2


def test_secrets_come_from_variables_and_from_files_beside_the_configuration(apply_file, tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK", "the hook's secret")
    (tmp_path / "token.txt").write_bytes(b"\xef\xbb\xbfghp_from_a_file\r\n")
    apply_file(b'[github.main]\ntoken = { file = "token.txt" }\nwebhook_secret = { env = "HOOK" }')
    assert {"ghp_from_a_file", "the hook's secret"} <= store.current().secrets


def test_file_as_windows_saves_it_is_the_same(apply_file):
    assert apply_file(GOOD.replace("\n", "\r\n").encode("utf-8-sig")).policy_version == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(GOOD.encode("utf-16"), "Save it as UTF-8"), (b"\n[policy", "not valid TOML"), (b"#" * (2**20 + 1), "1 MB")],
    ids=["UTF-16", "not TOML", "too large"],
)
def test_unreadable_file_says_why(apply_file, content, message):
    with pytest.raises(BadConfiguration, match=message):
        apply_file(content)


def test_role_inherits_the_default_key_only_for_the_same_provider():
    configure('models.eval.name = "deepseek-v4-pro"\nmodels.worker = { provider = "anthropic", name = "claude" }')
    keys = [store.current().models.for_role(role).api_key.get_secret_value() for role in ("eval", "worker")]
    assert keys == ["sk-the-models-key", ""]
