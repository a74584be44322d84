"""A repository's Plan, from the files of one commit."""

from collections.abc import Sequence

from executor.environment.plan import Plan
from executor.environment.registries.registry import Registry
from executor.environment.toolchains import Toolchains
from executor.git.tree import Tree
from executor.sandbox.layout import Layout


def detect(tree: Tree, toolchains: Toolchains, registries: Sequence[Registry], layout: Layout) -> Plan:
    return Plan()
