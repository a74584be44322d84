"""The samples are shortened from runs of Jest 29, Vitest 3, Mocha 10 and Node 20. Other runners are run for real."""

import pytest

from executor.evidence.runner_output import read

JEST = """\
FAIL j/cart.test.js (5.2 s)
  ● Console

  ● cart › adds

    expect(received).toBe(expected) // Object.is equality

  ● cart › counts 1
  ● cart › counts 1
PASS j/fine.test.js
  ● Console
FAIL j/broken.test.js
  ● Test suite failed to run

Summary of all failing tests
FAIL j/cart.test.js
  ● cart › adds

Test Suites: 2 failed, 1 passed, 3 total
Tests:       3 failed, 2 passed, 5 total
"""
VITEST = """\
 ❯ v/cart.test.mjs (3 tests | 2 failed) 14ms
   × cart > adds 10ms
 FAIL  v/broken.test.mjs [ v/broken.test.mjs ]
 FAIL  v/cart.test.mjs > cart > adds
 FAIL  v/cart.test.mjs > cart > counts [ 1 ]
 Test Files  2 failed (2)
      Tests  2 failed | 1 passed (3)
     Errors  1 error
"""
MOCHA = """\
  1) top
  cart
    total
      2) adds

  1 passing (5ms)
  2 failing

  1) top:
     Error: x

  2) cart
       total
         adds:
     Error: no
"""
PYTEST = """\
ERROR    shop:cart.py:3 a line of a log
=========================== short test summary info ============================
FAILED test_cart.py::test_range[1 - 2] - assert 1 == 2
FAILED test_cart.py::test_range[1 - 3]
ERROR test_broken.py - ImportError: no
========================= 2 failed, 1 error in 0.02s ==========================
"""
JESTS = ["cart › adds", "cart › counts 1", "cart › counts 1 (2)"]
VITESTS = ["v/cart.test.mjs > cart > adds", "v/cart.test.mjs > cart > counts [ 1 ]"]


@pytest.mark.parametrize(
    ("output", "failing"),
    [
        (JEST, [*(f"j/cart.test.js › {each}" for each in JESTS), "j/broken.test.js › Test suite failed to run"]),
        (VITEST, ["v/broken.test.mjs", *VITESTS, "an unhandled error"]),
        (MOCHA, ["top", "cart total adds"]),
        (PYTEST, ["test_cart.py::test_range[1 - 2]", "test_cart.py::test_range[1 - 3]", "test_broken.py"]),
        ("ok 1 - adds\nnot ok 2 - counts\nnot ok 3 - later # TODO\n# pass 1\n", ["counts"]),
        ("FAILED to connect\nERROR nothing works\n", []),
    ],
    ids=["jest", "vitest", "mocha", "pytest", "node", "prose"],
)
def test_failing_tests_are_named(output, failing):
    report = read(output)
    assert (list(report.failing), report.is_cut_short, report.ran_no_test) == (failing, False, False)


@pytest.mark.parametrize(
    ("output", "ran_none"),
    [
        ("Test Suites: 1 skipped, 0 of 1 total\nTests:       1 skipped, 1 total\n", True),
        (" Test Files  1 skipped (1)\n      Tests  3 skipped (3)\n", True),
        ("No tests found, exiting with code 0\n", True),
        ("==== 3 skipped, 1 warning in 0.01s ====\n", True),
        ("==== 1 passed, 3 skipped in 0.01s ====\n", False),
        ("Ran 2 tests in 0.000s\n\nOK (skipped=2)\n", True),
        ("Ran 3 tests in 0.000s\n\nOK (skipped=2)\n", False),
        ("?   \tshop\t[no test files]\nok  \tshop/cart\t0.002s [no tests to run]\n", True),
        ("?   \tshop\t[no test files]\nok  \tshop/cart\t0.002s\n", False),
        ("test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed\n", False),
        ("All checks passed!\n", False),
    ],
)
def test_run_without_a_test_is_noticed(output, ran_none):
    assert read(output).ran_no_test is ran_none


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("===== 1 failed, 12 passed, 2 skipped in 0.31s =====", 12),
        ("3 passed, 1 xpassed in 0.01s", 3),
        ("Ran 9 tests in 0.002s\n\nFAILED (failures=2, errors=1, skipped=1)", 5),
        ("Ran 2 tests in 0.002s\n\nOK (expected failures=1)", 1),
        (JEST, 2),
        (" Test Files  1 passed (1)\n      Tests  1 failed | 4 passed (5)", 4),
        ("  7 passing (5ms)\n  1 pending", 7),
        ("ok 1 - /home/agent/repo/a.test.js\n# pass 1", 0),
        ("# tests 4\n# pass 3", 3),
        ("test result: ok. 2 passed; 0 failed\ntest result: FAILED. 3 passed; 1 failed", 5),
        ("[WARNING] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2", 3),
        ("ok  \texample.test/cart\t0.002s", 0),
    ],
)
def test_passed_tests_are_counted_where_the_runner_counts_them(output, passed):
    assert read(output).passed == passed
