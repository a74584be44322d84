"""A test runner's output, and files of tests and their configuration."""

from executor.evidence import file_kinds, runner_output

LONGEST = 200_000
SEEDS = [
    "=== short test summary info ===\n«SUBFAILED(a) FAILED a.py::b[1 - »2] - x\n1 failed in 1s",
    "Test Suites: 1 of 2 total\nFAIL a.js (1 s)\n«  ● a\n» Test Files 1\n FAIL  a [ a ]\n Errors  999 errors",
    "  1 failing\n  1) a\n«b\n»:\n--- FAIL: A\nFAIL\ta\ntest a ... FAILED\nnot ok 1 - a",
    "«#[test]\n»fn a() {}\ndef test_a():\n it('a",
    "«     \n»«[tool:pytest]\n»<skip>",
    '{"scripts": {"test": "«npm run a »", "a": "jest"}, "jest": {}}',
]


def run(data):
    text = data.decode(errors="replace")
    runner_output.read(text)
    file_kinds.names_of_tests(text)
    for name in ("package.json", "pyproject.toml", "setup.cfg", "Cargo.toml", "pom.xml"):
        file_kinds.settings_in(name, text)
    file_kinds.scripts_in("package.json", text, {"test"})
