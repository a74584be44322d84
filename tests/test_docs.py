"""The references name all that there is, and nothing that is not there."""

import re
import typing
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest
from django.conf import settings
from markdown_it import MarkdownIt

from policy.schema import Policy
from prompts.schema import Prompts
from superagent.cli.main import cli
from superagent.config.fields import Table
from superagent.config.registries import Registries
from superagent.config.schema import Execution, Models
from superagent.core.ports.source_kind import source_kind
from superagent.ops.configuration.sign_in_providers import KINDS

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
REFERENCE = DOCS / "reference"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
MARKDOWN = MarkdownIt().enable("table")


def read(page):
    return page.read_text(encoding="utf-8")


def path_in_repository(page):
    return str(page.relative_to(ROOT))


def code_in(text):
    return re.findall(r"`([^`\n]+)`", text)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def test_commands_page_has_exactly_the_commands_with_their_arguments_and_options():
    real = {}
    for name, command in commands(cli):
        arguments = [each.human_readable_name for each in command.params if isinstance(each, click.Argument)]
        shown = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        real[" ".join([name, *arguments])] = {flag for option in shown for flag in option.opts}

    page = read(REFERENCE / "commands.md")
    sections = re.findall(r"^### ([^\n]+)\n(.*?)(?=^##|\Z)", page, re.MULTILINE | re.DOTALL)
    documented = {
        usage: set(re.findall(r"`(--[a-z-]+)", text)) for heading, text in sections for usage in code_in(heading)
    }

    assert documented == real


def test_every_public_python_name_imports():
    rows = [line.split("|") for line in read(REFERENCE / "python-api.md").splitlines() if line.startswith("| `")]
    names = [(code_in(row[1])[0], name) for row in rows for name in code_in(row[2])]

    assert ("superagent.cli.main", "main") in names
    assert [(module, name) for module, name in names if not hasattr(import_module(module), name)] == []


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Table):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys_of(field.annotation)
    for inner in typing.get_args(annotation):
        yield from keys_of(inner)


def test_configuration_page_names_every_key():
    kinds = [source_kind(name) for name in settings.SOURCE_KINDS]
    schemas = [Models, Execution, Registries, Policy, Prompts, *KINDS.values()]
    schemas += [schema for kind in kinds for schema in (kind.settings_schema, kind.account_schema)]
    keys = {key for schema in schemas for key in keys_of(schema)} - {"synced"}  # only a sync may set it

    named = set(re.findall(r"\w+", " ".join(code_in(read(REFERENCE / "configuration.md")))))

    assert keys - named == set()


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = MARKDOWN.parse(read(page))
    titles = [tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The relative ones, each as a path and an anchor."""
    for token in MARKDOWN.parse(read(page)):
        for child in token.children or []:
            address = urlsplit(child.attrs.get("href") or child.attrs.get("src") or "")
            if not address.scheme and (address.path or address.fragment):
                target = page.parent / unquote(address.path) if address.path else page
                yield target.resolve(), unquote(address.fragment)


@pytest.mark.parametrize("page", PAGES, ids=path_in_repository)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]

    assert broken == []


def test_readme_leads_to_every_page():
    readme, *pages = (page.resolve() for page in PAGES)

    assert set(pages) - {target for target, _ in links(readme)} == set()


def test_architecture_page_maps_each_kind_of_work_to_its_queue_and_module():
    real = {
        kind: (queue, handler.rpartition(".")[0].replace(".", "/") + ".py")
        for kind, (queue, handler) in settings.WORK_KINDS.items()
    }

    section = read(DOCS / "internals" / "architecture.md").partition("\n## Stored work\n")[2].partition("\n## ")[0]
    rows = [line.replace("`", "").split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]
    documented = {kind.strip(): (queue.strip(), module.strip()) for kind, queue, _woken_by, module in rows}

    assert documented == real


def source_paths(page):
    """The words of its code spans that start with a folder of this repository and have no <placeholder>."""
    spans = [
        child.content
        for token in MARKDOWN.parse(read(page))
        for child in token.children or []
        if child.type == "code_inline"
    ]
    folders = r"\.ci|benchmarks|docs|executor|panel|policy|prompts|scripts|sources|superagent|tests"
    return {word for span in spans for word in span.split() if re.fullmatch(rf"({folders})/[\w./*-]*", word)}


def test_source_paths_in_code_spans_exist():
    named = {(path_in_repository(page), path) for page in PAGES for path in source_paths(page)}

    assert ("docs/internals/architecture.md", "superagent/settings.py") in named
    assert sorted((page, path) for page, path in named if not any(ROOT.glob(path))) == []
