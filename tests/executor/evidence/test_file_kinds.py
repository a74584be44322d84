import pytest

from executor.evidence import file_kinds


@pytest.mark.parametrize(
    ("command", "path", "is_the_check"),
    [
        ("sh test.sh unit", "test.sh", True),
        ("cd web && ./run.sh", "web/run.sh", True),
        ("scripts/all", "scripts/all", True),
        ("python3 smoke.py", "smoke.py", True),
        ("make unit", "Makefile", True),
        ("python -m pytest", "pytest.py", True),
        ("sh greet.sh | grep -q Welcome", "greet.sh", False),
        ("node cli.js --version", "cli.js", False),
        ("ruff check cart.py", "cart.py", False),
        ("pytest tests/test_cart.py", "tests/test_cart.py", False),
    ],
)
def test_script_that_decides_is_told_from_the_code_under_test(command, path, is_the_check):
    assert file_kinds.is_configuration(path, [command]) is is_the_check


def test_skip_is_told_from_the_word():
    skips = ["@pytest.mark.skipif(a)", "self.skipTest('a')", "it.skip('a')", "t.Skip()", "xit('a')", "    return"]
    others = ["# skip the header", "read(skip=1)", "query.skip(10)", "    return total"]
    assert [line for line in [*skips, *others] if file_kinds.SKIPS.search(line)] == skips
