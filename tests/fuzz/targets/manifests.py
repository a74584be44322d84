"""Detecting a project from its manifests. An input is `name¦content¦name¦content`."""

from pathlib import Path

from executor.environment.detection.find_projects import detect
from executor.environment.registries.registry import Registry
from executor.sandbox.layout import Layout
from tests.fuzz.inputs import SEPARATOR, TreeInMemory, text_of
from tests.support.environment.setup_plans import machine

LONGEST = 65_000
SEEDS = [
    'pyproject.toml¦[project]\nname = "a"\nrequires-python = ">=3.9"\ndependencies = ["b[c]>=1; os_name == \'a\'"]\n'
    'optional-dependencies.test = ["pytest"]\n[dependency-groups]\ndev = [{include-group = "dev"}]\n[tool.ruff]\n'
    '[tool.uv.workspace]\nmembers = ["*"]¦uv.lock¦url = "https://files.test/a-1.whl"¦tests/test_a.py¦import pytest',
    'pyproject.toml¦[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\npython = "^3.9 || 3.1 - 3.2"\n'
    'b = {version = "~1.2", extras = ["c"]}\nd = {git = "https://x.test/d", rev = "1"}¦.python-version¦3.11',
    "requirements.txt¦-r requirements-dev.txt\n-e .[test]\na==1 --hash=sha256:1 \\\n# b¦requirements-dev.txt¦torch\n"
    "¦.github/workflows/ci.yml¦run: pip install .[dev] --extra lint",
    "setup.py¦setup(python_requires='>=3', extras_require={'test': []})¦setup.cfg¦[options.extras_require]\ntest = a\n"
    '¦tox.ini¦[testenv]\ndeps = a¦Pipfile¦[packages]\na = "*"',
    'package.json¦{"packageManager": "yarn@1.22.0", "engines": {"node": ">=18 <20.x"}, "workspaces": ["a/**", "!b"],'
    '"scripts": {"test": "npm run unit", "unit": "jest --watch -u", "lint": "eslint --fix"}}¦a/package.json¦{}'
    '¦yarn.lock¦  resolved "https://x.test/a/-/a-1.0.0.tgz"¦.npmrc¦_authToken=${NPM_TOKEN}¦.nvmrc¦v20',
    "package.json¦{}¦pnpm-lock.yaml¦lockfileVersion: '9.0'¦pnpm-workspace.yaml¦packages: [&a a, *a]",
    "package.json¦{}¦package-lock.json¦{}",
    "pyproject.toml¦«a.»b = 1",
    "setup.cfg¦[a]\nb« »c",
    "setup.cfg¦[DEFAULT]\n" + "".join(f"{n}=\n" for n in range(4000)) + "".join(f"[{n}]\n" for n in range(4000)),
    'package.json¦{"scripts": {"test": "« »a", "lint": "«jest »"}}',
    'package.json¦{"scripts": {"test": "«npm -»"}}',
    "package.json¦{}¦pnpm-workspace.yaml¦0: &0 {a: b}\n"
    + "".join(f"{n + 1}: &{n + 1} {{<<: [*{n}, *{n}]}}\n" for n in range(30)),
    "package.json¦{}¦pnpm-workspace.yaml¦«8:\n»",
    "go.mod¦module a // b\ngo 1.22\n¦go.work¦go 1.22\nuse (\n./a\n)\n",
    'Cargo.toml¦[package]\nname = "a"\nrust-version = "1.7"\n[workspace]\nmembers = ["a"]'
    '¦rust-toolchain.toml¦channel = "1"',
    "pom.xml¦<project><properties><maven.compiler.release>17</maven.compiler.release></properties>"
    "<modules><module>a</module></modules></project>",
]
MACHINE, LAYOUT = machine(), Layout(Path("/home"), Path("/exchange"), Path("/origin"))
REGISTRIES = [Registry(each, f"https://registry.test/{each}") for each in ("python", "npm")]


def run(data):
    parts = text_of(data).split(SEPARATOR)
    files = {name: text for name, text in zip(parts[::2], parts[1::2], strict=False) if _is_a_path(name)}
    detect(TreeInMemory(files), MACHINE, REGISTRIES, LAYOUT)


def _is_a_path(name):
    return len(name) < 4096 and not {"", ".", ".."} & set(name.split("/"))
