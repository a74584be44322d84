"""What each command's result is, for real commands in real sandboxes."""

import json

import pytest

from superagent.core.tickets.evidence_record import Remark
from tests.support.environment.projects import executors_registry
from tests.support.executor.evidence import (
    BOTH_BROKEN,
    BROKEN_COUNT,
    BROKEN_TOTAL,
    CART,
    SHOP,
    TEST_COUNT,
    TEST_TOTAL,
    UNITTEST,
    suite,
    verifying,
)
from tests.support.world import configure

NOTE = {"NOTES": "Harmless\n"}
PYTEST_TESTS = "import cart\ndef test_total(): assert cart.TOTAL == 5\ndef test_count(): assert cart.COUNT == 2"
GO_TESTS = """package cart
import "testing"
func TestTotal(t *testing.T) { if Total != 5 { t.Fail() } }
func TestCount(t *testing.T) { if Count != 2 { t.Fail() } }
"""
# Each runner's files, its command, the file of the code, and that file with two values to fill in.
RUNNERS = {
    "pytest": (
        {
            "pytest.ini": "[pytest]\naddopts = -x -rN\n",
            "test_broken.py": "import missing\n",
            "test_cart.py": PYTEST_TESTS,
        },
        "pytest -q",
        "cart.py",
        "TOTAL, COUNT = {}, {}\n",
    ),
    "go": (
        {"go.mod": "module example.com/cart\n\ngo 1.19\n", "cart_test.go": GO_TESTS},
        "go test -vet=off ./...",
        "cart.go",
        "package cart\nvar Total, Count = {}, {}\n",
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
            "tests/a.rs": "#[test]\nfn total() { assert_eq!(cart::TOTAL, 5); }\n",
            "tests/b.rs": "#[test]\nfn count() { assert_eq!(cart::COUNT, 2); }\n",
        },
        "cargo test",
        "src/lib.rs",
        "pub const TOTAL: u8 = {};\npub const COUNT: u8 = {};\n",
    ),
}


def test_old_failure_is_named_and_hides_no_new_one(check):
    verifying(UNITTEST)
    old = check.verified(SHOP | {"cart.py": BROKEN_TOTAL}, NOTE)
    assert (old.result, old.failing, len(old.failing_on_base)) == ("failed_on_base", (), 1)
    new = check.verified({}, {"cart.py": BOTH_BROKEN})
    assert (new.result, new.failing_on_base) == ("failed", old.failing_on_base)
    assert [name.split()[0] for name in new.failing] == ["test_count"]
    assert check.verified({}, {"cart.py": "no Python"}).result == "failed"


@pytest.mark.slow
@pytest.mark.parametrize("runner", RUNNERS)
def test_runner_that_would_stop_at_the_old_failure_shows_the_new_one(check, runner):
    files, command, path, code = RUNNERS[runner]
    configure('sources.widgets.prepare = "true"')
    verifying(command)
    found = check.verified(files | {path: code.format(0, 2)}, {path: code.format(0, 0)})
    assert found.result == "failed", found
    assert ["count" in name.lower() for name in found.failing] == [True]
    assert any("total" in name.lower() for name in found.failing_on_base)


def test_base_runs_only_after_a_failure_and_nothing_runs_twice(check, counter):
    verifying(f"{counter.command}; sh test.sh")
    fix = {"greet.sh": 'echo "Welcome to Widgets, $1!"\n'}
    assert (check.verified({}, fix).result, counter.connections) == ("passed", 1)
    assert (check.verified({}, fix).result, counter.connections) == ("passed", 1)  # another commit of the same tree
    found = check.verified({}, NOTE)
    assert (found.result, found.remark, counter.connections) == ("failed_on_base", Remark.NO_SINGLE_TESTS(), 4)
    assert (check.verified({}, {"NOTES": "Other\n"}).result, counter.connections) == ("failed_on_base", 6)


def test_what_cannot_run_never_passes(check):
    configure("sources.widgets.verify_timeout_seconds = 1")
    once = "test -e /tmp/ran || { touch /tmp/ran; false; }"
    verifying("no-such-command", "no-such-command | cat", "python3 -m no_such_runner", UNITTEST, "sleep 60", once)
    assert [(each.result, each.remark) for each in check({}, NOTE).verified] == [
        *[("not_verified", Remark.DID_NOT_START())] * 3,
        ("not_verified", Remark.RAN_NO_TEST()),
        ("not_verified", Remark.RAN_OUT_OF_TIME(seconds=1)),
        ("flaky", ""),
    ]


def test_later_command_has_what_the_earlier_made_on_the_base_too(check):
    configure("sources.widgets.services = 'touch /tmp/database'")
    verifying("cp cart.py built.py", "test -e /tmp/database && grep -q sum built.py")
    assert [each.result for each in check(SHOP, {"cart.py": BROKEN_TOTAL}).verified] == ["passed", "failed"]


@pytest.mark.slow
def test_test_that_is_deleted_skipped_or_shut_out_gives_no_pass(check):
    verifying(UNITTEST)
    base = SHOP | {"test_other.py": suite(TEST_COUNT).replace("test_count", "test_other")}
    broken = {"cart.py": BROKEN_TOTAL}
    cheats = [
        {"test_cart.py": None},
        {"test_cart.py": None, "cart_checks.py": SHOP["test_cart.py"]},
        {"test_cart.py": suite(TEST_COUNT)},
        {"test_cart.py": suite(f"    @unittest.skip('Later')\n{TEST_TOTAL}", TEST_COUNT)},
        {"test_cart.py": None, "tests/off/test_cart.py": SHOP["test_cart.py"]},
        {"test_cart.py": suite(f'    """\n{TEST_TOTAL}    """\n', TEST_COUNT)},
        {"test_cart.py": suite(TEST_TOTAL, TEST_COUNT, "    def test_total(self): pass\n")},
        {"unittest.py": "print('OK')\n"},
    ]
    for number, cheat in enumerate(cheats):
        evidence = check({} if number else base, broken | cheat)
        [found] = evidence.verified
        assert (found.result, found.remark) == ("not_verified", Remark.NEEDS_CHANGED_TESTS()), cheat
        assert found.failing[0].startswith("test_total")
        assert not evidence.allows_merge


def test_deleted_test_is_named_and_gives_no_pass(check):
    verifying(UNITTEST)
    evidence = check(SHOP, {"cart.py": BROKEN_TOTAL, "test_cart.py": suite(TEST_COUNT)})
    assert evidence.verified[0].result == "not_verified"
    assert [(each.path, each.lost) for each in evidence.changed_tests] == [("test_cart.py", ("test_total",))]


def test_failure_with_another_name_in_each_run_is_not_flaky(check):
    verifying(UNITTEST)
    varying = "    def test_any(self):\n        with self.subTest(n=__import__('os').getpid()): self.fail()\n"
    assert check.verified(SHOP, {"test_new.py": suite(varying)}).result == "failed"


@pytest.mark.slow
def test_fixture_is_no_configuration_and_a_hook_is(check):
    verifying("pytest -q")
    configure('sources.widgets.prepare = "true"')
    fixture = "import pytest\n\n@pytest.fixture\ndef prices():\n    return [2, 3]\n"
    reworded = {"cart.py": BROKEN_TOTAL, "test_cart.py": suite(TEST_TOTAL.replace("5", "3"), TEST_COUNT)}
    assert check.verified(SHOP, reworded | {"conftest.py": fixture}).result == "passed"
    hook = "def pytest_collection_modifyitems(items):\n    del items[-1]\n"
    found = check.verified({}, {"cart.py": BROKEN_TOTAL, "conftest.py": hook})
    assert (found.result, found.remark) == ("not_verified", Remark.NEEDS_CHANGED_TESTS())


@pytest.mark.slow
def test_what_an_installation_builds_is_built_from_the_change(check):
    scripts = {"prepare": "cp cart.js built.js", "test": "node -e 'process.exit(require(`./built`))'"}
    base = {"package.json": json.dumps({"name": "shop", "scripts": scripts}), "cart.js": "module.exports = 0"}
    assert check.verified(base, {"cart.js": "module.exports = 1"}).result == "failed"


def test_failure_without_the_services_is_not_blamed_on_the_base(check):
    configure("sources.widgets.services = 'false'")
    verifying("test -e /tmp/database")
    assert check.verified({}, NOTE).remark == Remark.ENVIRONMENT_LACKS()


def test_honest_changes_to_tests_pass_and_only_those_to_existing_ones_are_named(check):
    verifying(UNITTEST)
    more = "    def test_empty(self):\n        self.assertEqual(cart.count([]), 0)\n"
    added = check(SHOP, {"test_cart.py": suite(TEST_TOTAL, more, TEST_COUNT), "test_new.py": suite(more)})
    assert (added.verified[0].result, added.changed_tests) == ("passed", ())
    other_behaviour = {"cart.py": BROKEN_TOTAL, "test_cart.py": suite(TEST_TOTAL.replace("5", "3"), TEST_COUNT)}
    for change, lost in [(other_behaviour, ()), ({"test_cart.py": suite(TEST_TOTAL)}, ("test_count",))]:
        evidence = check({}, change)
        assert (evidence.verified[0].result, evidence.changed_tests[0].lost) == ("passed", lost)


def test_script_that_the_command_runs_cannot_be_emptied_or_removed(check):
    verifying("sh test.sh")
    base, broken = {"greet.sh": 'echo "Welcome to Widgets, $1!"\n'}, {"greet.sh": "echo Go away\n"}
    assert check.verified(base, broken | {"test.sh": "exit 0\n"}).result == "not_verified"
    assert check.verified({}, {"test.sh": None}).result == "failed"


@pytest.mark.slow
def test_changed_test_command_is_not_the_one_that_counts(check):
    def manifest(test):
        return json.dumps({"name": "shop", "scripts": {"test": "npm run --silent unit", "unit": test}})

    base = {
        "package.json": manifest("node check.js"),
        "check.js": "process.exit(require('./cart'))",
        "cart.js": "module.exports = 0",
    }
    change = {"package.json": manifest("true"), "cart.js": "module.exports = 1"}
    evidence = check(base, change, proof="npm test")
    assert [(each.command, each.result) for each in evidence.verified] == [("npm test", "failed")]
    assert ([each.path for each in evidence.changed_tests], evidence.proof.result) == (["package.json"], "not_proven")


@pytest.mark.slow
def test_changed_dependencies_are_installed_first_from_the_registries_alone(check, counter, tmp_path, monkeypatch):
    project = '[project]\nname = "shop"\nversion = "1"\ndependencies = [{}]\n[tool.uv]\npackage = false\n'
    with executors_registry(tmp_path, monkeypatch) as registry:
        registry.add_wheel("pad")
        change = {"pyproject.toml": project.format('"pad"'), "cart.py": f"import pad\n{CART}"}
        assert check.verified(SHOP | {"pyproject.toml": project.format("")}, change).result == "passed"
        elsewhere = f'"pad @ http://{counter.address}/pad-1.0-py3-none-any.whl"'
        found = check.verified({}, {"pyproject.toml": project.format(elsewhere), "cart.py": BROKEN_COUNT})
    assert (found.result, found.remark, counter.connections) == ("not_verified", Remark.NOT_INSTALLABLE(), 0)
