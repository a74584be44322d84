"""This reads a page as a person would, and finds what is no sentence: codes, Python values, and English in Chinese."""

import ast
import pkgutil
import re
from dataclasses import dataclass
from enum import Enum
from functools import cache
from html.parser import HTMLParser
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import polib
from django.conf import settings
from django.urls import URLResolver, get_resolver

from executor.environment.detection.node.managers import Manager
from executor.tools.catalogue import TOOLS
from superagent.config.causes import Code, all_sentences

PACKAGES = {"executor", "panel", "policy", "sources", "superagent"}
ATTRIBUTES = {"title", "aria-label", "placeholder", "alt"}
SETTINGS_TABLES = {"sources", "models"}  # as keys that the reader is told to edit
VOID = {"br", "hr", "img", "input", "link", "meta"}
PYTHON_VALUE = re.compile(
    r"""\b(?:None|True|False)\b(?! [a-z])|\b(?:null|undefined)\b|: (?:true|false)\b"""
    r"""|(?:[{\[]|\B\()\s*(?:['"][^'"]*['"]\s*[:,\])]|\{)|\[\]|\{\}|\{\w+(?::[^}]*)?\}|%\(\w+\)[sd]"""
    r"|<[\w.]+(?: object|: | ['\[])|\w+ object \(|\b[A-Z]\w+(?:Error|Exception)\b|Traceback|datetime\."
    r"|Field required|(?:Input|String|List|Value) should|Value error|Extra inputs|validation errors? for"
)
PLACEHOLDER = re.compile(r"%\(\w+\)[a-z]|\{\w+[^}]*\}|</?\w+[^>]*>")
TOKEN = re.compile(r"[\w/.:@#=-]*\w", re.ASCII)
ENGLISH = re.compile(r"(?<![\w/.:@#-])[A-Za-z][a-z']*(?:,? [A-Za-z][a-z']*)*(?![\w/@#-]|\.\w)", re.ASCII)


@dataclass(frozen=True)
class Text:
    words: str
    is_code: bool = False


class _Reader(HTMLParser):
    """Leaves out what is quoted exactly: a text that is being edited, a prompt, and what is marked as English."""

    def __init__(self):
        super().__init__()
        self.texts, self._open = [], []

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.texts += [Text(given[name]) for name in ATTRIBUTES if given.get(name)]
        is_prompt = {"long", "lines"} & set((given.get("class") or "").split())
        is_exact = tag in {"textarea", "script"} or is_prompt or (tag != "html" and given.get("lang") == "en")
        if tag not in VOID:
            self._open.append((tag, is_exact))

    def handle_endtag(self, tag):
        while tag in dict(self._open) and self._open.pop()[0] != tag:
            pass

    def handle_data(self, data):
        if data.strip() and not any(is_exact for _tag, is_exact in self._open):
            self.texts.append(Text(" ".join(data.split()), is_code="code" in dict(self._open)))


def texts_of(html):
    reader = _Reader()
    reader.feed(html)
    return reader.texts


class Proofreader:
    """`outside` has all that people, models and services wrote, which a page may show as it came."""

    def __init__(self, outside):
        self._outside = _Vocabulary(outside)
        catalogue = polib.pofile(str(Path(settings.LOCALE_PATHS[0], "zh_Hans/LC_MESSAGES/django.po")))
        self._marked = {each.msgid for each in catalogue}
        self._english = _Vocabulary(self._marked)
        self._chinese = _Vocabulary(text for each in catalogue for text in [each.msgstr, *each.msgstr_plural.values()])
        self._codes = _codes()

    def faults(self, text, *, in_chinese):
        """Yields what is wrong with one piece of text."""
        yield from (f"Python value {each!r}" for each in PYTHON_VALUE.findall(text.words))
        yield from (f"code {each!r}" for each in TOKEN.findall(text.words) if self._is_raw(each, text, in_chinese))
        if in_chinese and not text.is_code:
            yield from (f"English {each!r}" for each in ENGLISH.findall(text.words) if self._is_ours(each, text))

    def _is_raw(self, token, text, in_chinese):
        if token.isalpha():  # as a part of an English sentence, a code of one word is just that word
            if token not in self._codes or (text.is_code and token in SETTINGS_TABLES):
                return False
            if token == text.words:
                return text.is_code or token not in (self._chinese.tokens if in_chinese else self._marked)
            return in_chinese and not text.is_code and token not in self._chinese.tokens | self._outside.tokens
        if token in self._codes:
            return "-" not in token or token not in self._english.tokens  # "sign-in" is a word too
        is_snake_case = re.fullmatch(r"[a-z]+(_[a-z]+)+", token)
        return bool(is_snake_case) and token not in self._english.tokens | self._outside.tokens

    def _is_ours(self, run, text):
        words = re.findall(r"[a-z']+", run.lower())
        if run == text.words and run.istitle() and len(words) == 1 and len(run) > 1:
            return run not in self._outside.tokens | self._chinese.tokens
        return any(pair not in self._outside.pairs and pair not in self._chinese.pairs for pair in pairwise(words))


class _Vocabulary:
    def __init__(self, texts):
        texts = [PLACEHOLDER.sub("", each) for each in texts]
        self.tokens = {token for text in texts for token in TOKEN.findall(text)}
        self.pairs = {pair for text in texts for pair in pairwise(re.findall(r"[a-z']+", text.lower()))}


def phrases_in(*modules):
    """The strings of several words in these modules' source. A code is never one of those."""
    nodes = (node for each in modules for node in ast.walk(ast.parse(Path(each.__file__).read_text())))
    nodes = list(nodes)
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [each for each in strings if isinstance(each, str) and " " in each]


@cache
def _codes():
    """The values of the product's enums, and the names of its Causes, routes, tools and kinds of work.

    A package manager's value is its name.
    """
    # All of them, or what counts as a code would depend on the tests that ran before.
    for package in map(import_module, PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.endswith("__main__"):
                import_module(module.name)
    enums = [each for each in _subclasses(Enum) if each.__module__.partition(".")[0] in PACKAGES]
    values = {member.value for each in enums if not issubclass(each, Code | Manager) for member in each}
    names = {*all_sentences(), *_route_names(get_resolver().url_patterns), *TOOLS, *settings.WORK_KINDS}
    return {each for each in values | names if isinstance(each, str) and " " not in each}


def _subclasses(kind):
    return [each for child in type.__subclasses__(kind) for each in [child, *_subclasses(child)]]


def _route_names(patterns):
    for each in patterns:
        yield from _route_names(each.url_patterns) if isinstance(each, URLResolver) else [each.name]
