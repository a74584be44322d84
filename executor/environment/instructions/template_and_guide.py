"""The pull request template and the contributors' guide, in the places where GitHub looks for them."""

import posixpath
import re
from collections.abc import Iterator

from executor.environment.instructions.instruction_file import redact_and_cut
from executor.git.tree import Tree

PLACES = (".github", "", "docs")  # in GitHub's order
LONGEST_TEMPLATES = 10_000
LARGEST_FILE = 1024 * 1024
MOST_TEMPLATES = 5

TEMPLATE = (
    "## The pull request template\n\nWrite the `body` for `publish` by filling in {which}. Keep its headings, follow "
    "its comments and then leave them out, and tick only the boxes that are true."
)
GUIDE = (
    "## The contributors' guide\n\nIt is `{path}`. Before you commit, read what it asks of code, tests and commit "
    "messages."
)

_TEMPLATE = re.compile(r"pull_request_template(\.(md|markdown|txt))?", re.IGNORECASE)
_GUIDE = re.compile(r"contributing(\.(md|markdown|mdx|rst|txt|adoc|asciidoc|org|rdoc))?", re.IGNORECASE)


def template_section(tree: Tree) -> str:
    """Returns the prompt's section with the template that GitHub would offer, or else a directory's templates."""
    named = list(_named(tree, _TEMPLATE))
    templates = dict(list(_texts(tree, named).items())[:1]) or _texts(tree, list(_below(tree, named)))
    if not templates:
        return ""
    which = "the repository's template" if len(templates) == 1 else "the one of these templates that fits your change"
    room = LONGEST_TEMPLATES // len(templates)
    shown = [f"`{path}`:\n\n{_fenced(redact_and_cut(text, room))}" for path, text in templates.items()]
    return "\n\n".join([TEMPLATE.format(which=which), *shown])


def guide_section(tree: Tree) -> str:
    return next((GUIDE.format(path=path) for path in _named(tree, _GUIDE) if path in tree.files), "")


def _named(tree: Tree, pattern: re.Pattern[str]) -> Iterator[str]:
    """Yields the real paths of the files and directories in GitHub's usual places whose name matches."""
    at_root = tree.names_in("")
    for place in PLACES:
        for spelling in [name for name in at_root if name.lower() == place] if place else [""]:
            if (directory := tree.real_path(spelling)) is not None:
                names = filter(pattern.fullmatch, tree.names_in(directory) if directory else at_root)
                yield from filter(None, (tree.real_path(posixpath.join(directory, name)) for name in names))


def _below(tree: Tree, directories: list[str]) -> Iterator[str]:
    for directory in directories:
        names = [name for name in tree.names_in(directory) if name.lower().endswith((".md", ".txt"))]
        yield from filter(None, (tree.real_path(f"{directory}/{name}") for name in names))


def _texts(tree: Tree, paths: list[str]) -> dict[str, str]:
    files = [path for path in paths if path in tree.files][:MOST_TEMPLATES]
    return {path: text for path, text in tree.read_all(files, LARGEST_FILE).items() if text.strip()}


def _fenced(text: str) -> str:
    """Returns the text in a code fence, so that its headings are not taken for the prompt's."""
    fence = "`" * 4 if "`" * 4 not in text else "~" * 8
    return f"{fence}markdown\n{text}\n{fence}"
