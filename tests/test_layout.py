"""Shared test code lives in tests/support, and the product's folders stay small enough to take in at a glance."""

import ast
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("superagent", "policy", "prompts", "sources", "executor", "panel")
MOST_MODULES = 15


def modules_in(*folders):
    found = {folder: sorted((ROOT / folder).rglob("*.py")) for folder in folders}
    assert all(found.values()), "a folder is missing or has no modules"
    return [path.relative_to(ROOT) for paths in found.values() for path in paths]


def imports_of(path):
    """The full dotted name of everything that the module imports, at any depth."""
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_no_module_imports_a_test_module_or_a_conftest():
    modules = modules_in("tests", "benchmarks")
    forbidden = tuple(
        ".".join(path.with_suffix("").parts) + "."
        for path in modules
        if path.stem == "conftest" or path.stem.startswith("test_")
    )
    found = [f"{path}: {name}" for path in modules for name in imports_of(path) if f"{name}.".startswith(forbidden)]
    assert found == [], "move what is shared into tests/support"


def test_no_folder_of_the_product_has_too_many_modules():
    counted = [path for path in modules_in(*PACKAGES) if path.stem != "__init__" and "migrations" not in path.parts]
    sizes = Counter(str(path.parent) for path in counted)
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_only_one_module_knows_the_fields_of_who_awaits_a_reply():
    def uses(path):
        for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
            name = getattr(node, "attr", None) or (node.arg if isinstance(node, ast.keyword) else None)
            if name and {"debt", "Debt", "wants", "Wants", "read_after"} & set(name.split("__")):
                yield name

    found = {path.name for path in modules_in(*PACKAGES) if "migrations" not in path.parts and any(uses(path))}
    assert found == {"models.py", "awaited_replies.py"}
