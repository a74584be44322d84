"""A small Python project with bugs that its history fixes, and workers that try those fixes again."""

import re
import shlex

from superagent.core.rehearsals import runs
from superagent.core.rehearsals.models import Rehearsal
from superagent.core.threads.models import Source
from superagent.demo.standins.model import in_order
from tests.support.model_scripts import PUBLISH, READY, shell

NAMES = ("one", "two", "three")
BUGGY = {f"{name}.py": "def value():\n    return None\n" for name in NAMES} | {".gitignore": "__pycache__\n"}


def marker(name):
    """Words that only this real fix has."""
    return f"real-fix-{name}"


def check_of(name):
    test = f"class Test(unittest.TestCase):\n    def test_value(self):\n        assert {name}.value() == {name!r}\n"
    return {f"test_{name}.py": f"import unittest\n\nimport {name}\n\n\n{test}"}


def fix_of(name):
    return {f"{name}.py": f"def value():\n    return {name!r}  # {marker(name)}\n"} | check_of(name)


def message_of(name):
    return f"Have the module {name} return its name"


def name_in(call):
    return re.search(r"the module (\w+)", call.text)[1]


def committing(files):
    writes = [f"printf %s {shlex.quote(text)} > {path}" for path, text in files.items()]
    return shell(" && ".join([*writes, "git add -A", "git commit -qm Work"]))


def mend(call):
    """A right fix, in other words than the real one."""
    name = name_in(call)
    return committing({f"{name}.py": f"VALUE = {name!r}\n\n\ndef value():\n    return VALUE\n"})


MENDING = in_order(mend, PUBLISH, READY)


def add_fixes(repository, *names):
    """Commit the bugs, then these fixes, on a repository of the GitHub stand-in."""
    repository.commit("main", BUGGY | {"test.sh": None}, "Add the modules")
    return [repository.commit("main", fix_of(name), message_of(name)) for name in names]


def start(*, last=10, max_usd=10):
    return runs.start_on_source(Source.objects.get(name="widgets"), last=last, max_usd=max_usd, by="alice")


def rehearse(world, **options):
    """Start a rehearsal of the world's Source, let an executor run it, and return it as it ended."""
    started = start(**options)
    world.work("turns")
    return Rehearsal.objects.get(pk=started.pk)


def states_of(rehearsal):
    """The state of each case, the oldest fix first."""
    return [case.state for case in rehearsal.cases.order_by("-position")]
