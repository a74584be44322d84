"""Whatever any test made the stand-in answer fits GitHub's published REST schemas."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Union

import pytest
from pydantic import TypeAdapter, ValidationError

from superagent.demo.standins.github import api, sign_in
from superagent.demo.standins.github.api import apps
from tests.support.github.recording import recorded

pytestmark = pytest.mark.contract

SCHEMAS = "githubkit_schemas.v2026_03_10"
OPERATION = re.compile(
    r'url = f?"(?P<url>[^"]+)"(?:(?!url = ).)*?request\(\s+"(?P<method>\w+)",'
    r"(?:(?!url = ).)*?response_model=(?P<model>.*?),\n {8,12}(?:error_models|\))",
    re.DOTALL,
)


@cache
def operations():
    """Returns GitHub's routes, the most literal first. githubkit has no table of them, so its clients are read."""
    clients = Path(find_spec(SCHEMAS).origin).parent / "rest"
    found = {each.groups() for path in clients.glob("*.py") for each in OPERATION.finditer(path.read_text())}
    return [
        (method, re.compile(re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{(ref|branch)\}", ".+", url))), url, model)
        for url, method, model in sorted(found, key=lambda each: (each[0].count("{"), -len(each[0])))
    ]


@cache
def operation(method, path):
    matches = ((url, model) for verb, pattern, url, model in operations() if verb == method and pattern.fullmatch(path))
    return next(matches, (path, None))


@cache
def adapter(model):
    models = import_module(f"{SCHEMAS}.models")
    names = {name: getattr(models, name) for name in re.findall(r"\b[A-Z]\w+", model) if name not in {"Union", "None"}}
    return TypeAdapter(eval(model.strip(), {"Union": Union, **names}))


def test_every_reply_of_the_stand_in_fits_the_model_of_its_route():
    routes, wrong = set(), set()
    for each in recorded():
        if each["sent"] or not each["reply"]:
            continue
        url, model = operation(each["method"], each["path"])
        routes.add(route := f"{each['method']} {url}")
        if not model:
            wrong.add(f"{route}: GitHub has no such route")
            continue
        try:
            adapter(model).validate_json(each["reply"])
        except ValidationError as error:
            for cause in error.errors():
                where = ".".join(part for part in cause["loc"] if isinstance(part, str))
                # The schemas give a check run the conclusion `stale` in requests and webhooks, but omit it in replies.
                if not (where.endswith(".conclusion") and cause["input"] == "stale"):
                    wrong.add(f"{route}: {where}: {cause['msg']}")
    print(f"{len(routes)} routes:", *sorted(routes), sep="\n")
    assert not wrong, "\n".join(sorted(wrong))


def test_every_route_of_the_stand_in_has_answered():
    answered = {(each["method"], each["path"]) for each in recorded()}
    silent = [
        f"{method} {pattern.pattern}"
        for method, pattern, _ in [*api.routes, *apps.routes, *apps.open_routes, *sign_in.routes]
        if not any(verb == method and pattern.fullmatch(path) for verb, path in answered)
    ]
    assert not silent, "No test reaches these, so their replies are unchecked:\n" + "\n".join(silent)
