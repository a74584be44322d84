"""When a proof is `proven`, and when it is not."""

import pytest

from superagent.config.causes import Cause
from superagent.core.tickets.evidence_record import Remark
from tests.support.executor.evidence import BROKEN_TOTAL, CART, TEST_COUNT, TEST_TOTAL, UNITTEST, suite
from tests.support.world import configure

BUGGY = {"cart.py": BROKEN_TOTAL, "test_cart.py": suite(TEST_COUNT)}
FIX = {"cart.py": CART}
WITH_TEST = {"test_cart.py": suite(TEST_COUNT, TEST_TOTAL)}
TESTS = ("test_cart.py",)


def test_only_a_test_that_needs_the_fix_proves_it(check):
    proof = check(BUGGY, FIX | WITH_TEST, proof=UNITTEST, tests=TESTS).proof
    assert (proof.result, "3 != 5" in proof.output) == ("proven", True)
    passing = {"test_cart.py": suite(TEST_COUNT, TEST_TOTAL.replace("[2, 3]", "[5]"))}
    assert check({}, FIX | passing, proof=UNITTEST, tests=TESTS).proof.result == "not_proven"
    assert check({}, FIX | WITH_TEST, proof=UNITTEST, tests=(*TESTS, "cart.py")).proof.result == "not_proven"
    unfixed = check({}, WITH_TEST, proof=UNITTEST, tests=TESTS).proof
    assert (unfixed.result, unfixed.remark) == ("inconclusive", Remark.FAILS_ON_HEAD())


@pytest.mark.slow
def test_failure_for_another_reason_than_the_bug_proves_nothing(check):
    configure("sources.widgets.verify_timeout_seconds = 2")
    not_started = Cause(Remark.WITHOUT_THE_FIX(), Remark.DID_NOT_START())
    passing = {"test_new.py": suite(TEST_COUNT)}
    cases = [
        ("no-such-command", {}, Remark.DID_NOT_START()),
        ("sh show.sh", {"show.sh": "true\n"}, not_started),
        ("python3 show.py", {"show.py": ""}, not_started),
        (f"{UNITTEST} -k no_such_test", {}, Remark.RAN_NO_TEST()),
        ("grep -q sum cart.py || sleep 60", {}, Cause(Remark.WITHOUT_THE_FIX(), Remark.RAN_OUT_OF_TIME(seconds=2))),
        ("grep -q sum cart.py || ! mkdir /tmp/ran", {}, Remark.DOES_NOT_REPEAT()),
        ("grep -q sum cart.py && mkdir /tmp/ran", {}, Remark.DOES_NOT_REPEAT()),
        (f"{UNITTEST} test_new", passing, Remark.PASSES_WITH_OTHER_TESTS()),
    ]
    for number, (command, more, remark) in enumerate(cases):
        proof = check({} if number else BUGGY, FIX | more, proof=command).proof
        assert (proof.result != "proven", proof.remark) == (True, remark), command


def test_deleting_the_red_test_proves_nothing(check):
    proof = check(BUGGY | WITH_TEST, {"test_cart.py": suite(TEST_COUNT)}, proof=UNITTEST).proof
    assert (proof.result, proof.remark) == ("not_proven", Remark.PASSES_WITH_OTHER_TESTS())


def test_proof_says_if_its_test_only_fails_to_load(check):
    uses_it = {"test_new.py": "from cart import size\n" + suite(TEST_COUNT), "cart.py": f"{CART}size = count\n"}
    proof = check(BUGGY, uses_it, proof=UNITTEST, tests=("test_new.py",)).proof
    assert (proof.result, proof.remark) == ("proven", Remark.DOES_NOT_LOAD())
