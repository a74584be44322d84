"""The arguments of a model's tool call: described by one pydantic model, and checked against it."""

import json
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_ai import ToolCallPart
from pydantic_ai.tools import GenerateToolJsonSchema

from superagent.config.fields import describe_errors

M = TypeVar("M", bound=BaseModel)


class BadArguments(Exception):
    """A tool call's arguments are not valid. The message is worded for the model that made the call."""


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return {key: deepcopy(value) for key, value in _schema(shape).items() if key not in {"title", "description"}}


@cache
def _schema(shape: type[BaseModel]) -> dict[str, Any]:
    return shape.model_json_schema(schema_generator=GenerateToolJsonSchema)


def parse(shape: type[M], call: ToolCallPart) -> M:
    try:
        given = _decoded(json.loads(call.args or "{}") if isinstance(call.args, str) else call.args or {})
        try:
            return shape.model_validate(given)
        except ValidationError as error:
            return shape.model_validate(_mended(given, error))
    except ValidationError as error:
        raise BadArguments(describe_errors(error)) from error
    except (ValueError, RecursionError) as error:
        raise BadArguments(f"the arguments are not valid JSON: {error}") from error


def _mended(given: object, error: ValidationError) -> object:
    """Put right what small models get harmlessly wrong: null for a field that they omit, and a list inside a text."""
    if not isinstance(given, dict):
        return given
    wrong = {each["loc"][0] for each in error.errors() if each["loc"]}
    right = {key: value for key, value in given.items() if key not in wrong}
    return right | {key: _decoded(value) for key, value in given.items() if key in wrong and value is not None}


def _decoded(value: object) -> object:
    """Returns the list or object that a text holds as JSON, or else the value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(value)
    return value
