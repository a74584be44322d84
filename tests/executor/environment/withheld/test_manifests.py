"""Which packages a tree publishes, and which of their releases it pins."""

from pathlib import Path

import pytest

from executor.environment.withheld.manifests import LARGEST_MANIFEST, READERS
from executor.environment.withheld.pins import READERS as LOCKS
from executor.environment.withheld.releases import WithheldReleases
from tests.support.environment.setup_plans import tree_of

PARENT = "<parent><groupId>com.acme</groupId><artifactId>parent</artifactId><version>2.0-SNAPSHOT</version></parent>"
OWN = {
    "pyproject.toml": '[project]\nname = "Acme.Widgets"\nversion = "2.0.dev0"',
    "package.json": {"name": "@acme/ui", "version": "2.0.0"},
    "Cargo.toml": '[package]\nname = "acme_core"',
    "go.mod": "module example.test/Acme/v2",
}


def pom(inside):
    return f'<project xmlns="http://maven.apache.org/POM/4.0.0">{inside}</project>'


def entries(name, *pairs):
    return "".join(f'[[package]]\nname = "{name}"\nversion = "{version}"\n{rest}\n' for version, rest in pairs)


def names(tmp_path, files):
    withheld = WithheldReleases.of(tree_of(tmp_path, files), ["git@forge.test:acme/Gadgets.git"])
    return {f"{each.ecosystem} {each.name}" for each in withheld.packages}


def test_every_manifest_of_the_trees_own_counts(tmp_path):
    files = OWN | {
        "poetry/pyproject.toml": '[tool.poetry]\nname = "by_poetry"\ndependencies = 3',
        "flit/pyproject.toml": '[tool.flit.metadata]\nmodule = "by_flit"',
        "cfg/setup.cfg": "[metadata]\nname = by-cfg",
        "cfg/setup.py": "import setuptools\nsetuptools.setup()",
        "a/b/c/d/e/setup.py": 'setup(ext_modules=[Extension(name="yaml")], name="Literal")',
        "variable/setup.py": 'NAME = "variable"\nif True:\n    setuptools.setup(name=NAME)',
        "table/setup.py": 'given = dict(name="table")\nsetup(**given)',
        "tools/pyproject.toml": "[tool.ruff]",
        "src/commands/setup.py": "def run(): ...",
        "linked/package.json": Path("../real.json"),
        "real.json": {"name": "linked", "private": True},
        "crates/Cargo.toml": "[workspace]",
        "sub/go.mod": '// module wrong.test/a\nmodule (\n  "vanity.test/sub"\n)',
        "java/pom.xml": pom("<groupId>com.acme</groupId><artifactId>parent</artifactId>"),
        "java/core/pom.xml": pom(f"{PARENT}<artifactId>core</artifactId>"),
    }
    python = {"acme-widgets", "by-poetry", "by-flit", "by-cfg", "literal", "variable", "table"}
    assert names(tmp_path, files) == {f"python {each}" for each in python} | {
        *("npm @acme/ui", "npm linked", "cargo acme-core", "go example.test/acme/v2", "go vanity.test/sub"),
        *("maven com.acme:parent", "maven com.acme:core"),
    }


def test_fixtures_and_vendored_code_do_not_count_unless_they_are_part_of_the_project(tmp_path):
    folders = {
        "packages/a": "@acme/a",
        "packages/tests": "member",
        "libs/test": "@acme/test",
        "libs/e2e": "react-widgets-e2e",
        "packages/a/__fixtures__/b": "lodash",
        "tests/plugin": "react-widgets-plugin",
        "examples/react": "react",
        "node_modules/ms": "ms",
        "src/_vendor/six": "six",
        "spec": "react-dom",
    }
    files = {f"{folder}/package.json": {"name": name} for folder, name in folders.items()}
    files["package.json"] = {"name": "react-widgets", "workspaces": ["packages/*"]}
    own = ("react-widgets", "@acme/a", "member", "@acme/test", "react-widgets-e2e")
    assert names(tmp_path, files) == {f"npm {each}" for each in own}


@pytest.mark.parametrize(
    ("files", "likely"),
    [
        ({"setup.py": 'setup(name=about["title"])'}, {"python gadgets"}),
        ({"lib/setup.py": 'print "old"\nsetup(name="old")'}, {"python gadgets", "python old", "python lib"}),
        ({"package.json": '{"name": "comma",}'}, {"npm gadgets", "npm comma"}),
        ({"Cargo.toml": "#" * (LARGEST_MANIFEST + 1)}, {"cargo gadgets"}),
        ({"pom.xml": pom("<artifactId>${name}</artifactId>")}, {"maven :gadgets"}),
        ({"README.md": "No manifest"}, set()),
    ],
)
def test_likely_names_stand_in_for_one_that_cannot_be_read(tmp_path, files, likely):
    assert names(tmp_path, files) == likely


def test_no_broken_file_fails(tmp_path):
    texts = ["[" * 100_000, b"\xff\0", "null", '{"name": 1, "packages": {"node_modules/a": 1}}', "package = [1]"]
    files = {f"{number}/{name}": text for number, text in enumerate(texts) for name in (*READERS, *LOCKS)}
    assert "npm gadgets" in names(tmp_path, files)


def test_only_releases_from_a_registry_are_pinned(tmp_path):
    released = {"resolved": "https://registry.test/ui.tgz"}
    packages = {
        "": {"name": "@acme/ui", "version": "2.0.0"},
        "packages/ui": {"name": "@acme/ui", "version": "2.0.0"},
        "node_modules/@acme/ui": {"resolved": "packages/ui", "link": True},
        "node_modules/a/node_modules/@acme/ui": {"version": "1.0.1", **released},
        "node_modules/old": {"name": "@acme/ui", "version": "1.0.2", "integrity": "sha512-a"},
        "node_modules/b/node_modules/@acme/ui": {"version": "2.0.1", "resolved": "file:ui.tgz", "integrity": "a"},
        "node_modules/other": {"version": "3.0.0", **released},
    }
    first_format = {"a": {"dependencies": {"old": {"version": "npm:@acme/ui@1.0.3", **released}}}}
    plugin = "<plugin><groupId>${project.groupId}</groupId><artifactId>core</artifactId><version>%s</version></plugin>"
    plugins = "".join(plugin % each for each in ("${old}", "2.0", "${project.version}"))
    files = OWN | {
        "package-lock.json": {"packages": packages},
        "a/npm-shrinkwrap.json": {"dependencies": first_format},
        "yarn.lock": '"@acme/ui@^1":\n  resolved "https://registry.test/npm/@acme%2fui/-/ui-1.0.4-rc.1.tgz#ab"\n',
        "a/yarn.lock": 'a:\n  resolution: "@acme/ui@npm:1.0.5"\nb:\n  resolution: "@acme/ui@workspace:."\n',
        "pnpm-lock.yaml": "packages:\n  '@acme/ui@1.0.6':\n    resolution: {integrity: a}\n",
        "a/pnpm-lock.yaml": "packages:\n  /@acme/ui/1.0.7_react@1.0.0:\n    resolution: {integrity: a}\n",
        "uv.lock": entries("acme-widgets", ("1.1", 'source = {registry = "a"}'), ("2.1", 'source = {editable = "."}')),
        "poetry.lock": entries("acme_widgets", ("1.2.0", ""), ("2.2", 'source = {type = "directory"}')),
        "pdm.lock": entries("acme-widgets", ("2.3", 'path = "."')),
        "Pipfile.lock": {"develop": {"acme-widgets": {"version": "==1.3", "hashes": ["a"]}}},
        "requirements/dev.txt": "acme-widgets==1.4\nacme-widgets==2.0\nacme-widgets==1.*\nacme-widgets>=1.9\n",
        "docs/requirements.txt": "Acme_Widgets[a]==2.0a1\n    # via sphinx\n",
        "tests/fixtures/poetry.lock": entries("acme-widgets", ("2.4", "")),
        "Cargo.lock": entries("acme_core", ("1.0.0", 'source = "registry+a"'), ("2.0.0", "")),
        "go.sum": "example.test/Acme v1.0.0/go.mod h1:a=\nexample.test/other v3.0.0 h1:a=\n",
        "pom.xml": pom(f"{PARENT}<artifactId>core</artifactId><properties><old>1.5</old></properties>{plugins}"),
    }
    pins = WithheldReleases.of(tree_of(tmp_path, files), []).pins
    assert {f"{each.name} {each.version}" for each in pins} == {
        *(f"@acme/ui 1.0.{each}" for each in (1, 2, 3, "4-rc.1", 5, 6, 7)),
        *(f"acme-widgets {each}" for each in ("1.1", "1.2", "1.3", "1.4", "2a1")),
        *("acme-core 1.0.0", "example.test/acme v1.0.0", "com.acme:core 1.5"),
    }
