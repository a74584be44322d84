"""The check that scripts/check runs on the catalogue."""

import runpy
from pathlib import Path

import polib
import pytest

faults = runpy.run_path(str(Path(__file__).parents[2] / "scripts/catalogue.py"))["faults"]
GOOD = 'msgid "Allow %(host)s"\nmsgstr "允许 %(host)s"\n'


@pytest.mark.parametrize(
    ("written", "compiled", "found"),
    [
        (GOOD, GOOD, []),
        ("", "", ["missing"]),
        (f'{GOOD}\nmsgid "Old"\nmsgstr "旧"\n', None, ["no longer used"]),
        (GOOD.replace("允许 %(host)s", ""), None, ["untranslated"]),
        (f"#, fuzzy\n{GOOD}", None, ["fuzzy"]),
        (GOOD.replace("允许 %(host)s", "允许 %(name)s"), None, ["placeholders differ"]),
        (GOOD.replace("允许", "100% 允许"), None, ["placeholders differ"]),
        (GOOD, GOOD.replace("允许", "准许"), ["stale"]),
    ],
)
def test_each_fault_is_found(written, compiled, found):
    def read(text):
        return polib.pofile(f'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n{text}')

    binary = read(written if compiled is None else compiled).to_binary()
    assert [each.split(":")[0] for each in faults(read(GOOD), read(written), polib.mofile(binary))] == found
