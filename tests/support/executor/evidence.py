"""Small projects for the host to check, and a way to have it check a change without a model or a turn."""

import sys
from pathlib import Path

from executor.directories import TicketDirectory
from executor.evidence import gathering
from executor.evidence.checkouts import Checkouts
from executor.evidence.pushed_head import sandboxes_for
from superagent.core.tickets.evidence_record import Evidence, ProofRequest
from superagent.demo.standins.model import tool
from superagent.work.lease import RowlessLease
from tests.support.world import configure

UNITTEST = "python3 -m unittest"
CART = "def total(prices):\n    return sum(prices)\n\ndef count(prices):\n    return len(prices)\n"
BROKEN_TOTAL, BROKEN_COUNT = CART.replace("sum", "max"), CART.replace("len", "min")
BOTH_BROKEN = BROKEN_TOTAL.replace("len", "min")
TEST_TOTAL = "    def test_total(self):\n        self.assertEqual(cart.total([2, 3]), 5)\n"
TEST_COUNT = "    def test_count(self):\n        self.assertEqual(cart.count([3, 3]), 2)\n"
SERVE = "python3 -m http.server 8123 --bind 127.0.0.1"
SCREENS = {"command": SERVE, "port": 8123, "pages": ["/"]}


def suite(*tests):
    return "import unittest\nimport cart\n\nclass Cart(unittest.TestCase):\n" + "\n".join(tests)


SHOP = {"cart.py": CART, "test_cart.py": suite(TEST_TOTAL, TEST_COUNT)}


def page(colour):
    return f'<!doctype html><title>Shop</title><body style="background: {colour}"><h1>Shop</h1>'


def verifying(*commands):
    """Have the host run these. `pytest` is that of the tests' own environment."""
    listed = ", ".join(f"'''{each}'''" for each in commands)
    path = f'path = ["{Path(sys.prefix, "bin")}"]' if any("pytest" in each for each in commands) else ""
    configure(f"[sources.widgets]\nverify = [{listed}]\nenv.PYTEST_DISABLE_PLUGIN_AUTOLOAD = 1\n{path}")


def publish(**arguments):
    return tool("publish", title="Fix the typo", **{"body": "Fixes #1"} | arguments)


def results(ticket):
    return [each.result for each in ticket.evidence.record.verified]


def section_of(body):
    return body.partition("\n---\n")[0]


class Checker:
    def __init__(self, world):
        self.world, self._ticket, self._branches = world, world.accept(), 0

    def __call__(self, base, change, *, proof=None, tests=()):
        """The Evidence for a change of these files on a default branch that has gained those of `base`."""
        repository, self._branches = self.world.repository, self._branches + 1
        start = repository.commit("main", base) if base else repository.head("main")
        head = repository.commit(f"topic-{self._branches}", change)
        asked = Evidence(commit=head, base=start, proof_request=proof and ProofRequest(command=proof, tests=tests))
        checkouts = Checkouts(
            sandboxes_for(self._ticket, RowlessLease("test")), TicketDirectory(self._ticket.id), "test"
        )
        return gathering.gather(self._ticket, checkouts, asked).evidence

    def verified(self, base, change):
        [verified] = self(base, change).verified
        return verified
