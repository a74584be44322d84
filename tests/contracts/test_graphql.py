"""Our GraphQL, and the stand-in's answers to it, fit GitHub's published schema."""

import ast
import json
import os
import re
from pathlib import Path

import pytest

import sources.github
from tests.support.github.recording import recorded

pytestmark = pytest.mark.contract


@pytest.fixture(scope="module")
def graphql():
    """The `graphql` package, which only scripts/contracts installs."""
    import graphql

    return graphql


@pytest.fixture(scope="module")
def schema(graphql):
    described = json.loads(Path(os.environ["NODE_MODULES"], "@octokit/graphql-schema/schema.json").read_text())
    return graphql.build_client_schema(described.get("data", described), assume_valid=True)


@pytest.fixture(scope="module")
def exchanges():
    """Each distinct call of the product's, with its reply."""
    pairs = {(json.dumps(each["sent"]), each["reply"]) for each in recorded() if each["sent"] and each["by_product"]}
    return [(json.loads(call), json.loads(reply)) for call, reply in sorted(pairs)]


def written():
    """Yields the text that a call contains for each document in the source, and each mutation of `Api.mutate`."""
    for path in Path(sources.github.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            match node:
                case ast.Constant(str(text)) if re.fullmatch(r"\s*(query|mutation)\b[^{]*\{.*\}\s*", text, re.DOTALL):
                    yield text
                case ast.Call(ast.Attribute(attr="mutate"), [ast.Constant(name), *_]):
                    yield f" {name}(input:"


def test_every_document_in_the_source_was_sent(exchanges):
    sent, documents = {call["query"] for call, _ in exchanges}, set(written())
    print(f"{len(documents)} documents")
    assert documents
    assert not [document for document in documents if not any(document in query for query in sent)]


def test_every_document_and_its_variables_are_valid(graphql, schema, exchanges):
    for call, _ in exchanges:
        document = graphql.parse(call["query"])
        assert not graphql.validate(schema, document), call["query"]
        declared = document.definitions[0].variable_definitions or ()
        values = graphql.execution.values.get_variable_values(schema, declared, call["variables"])
        assert not isinstance(values, list), values


def test_every_answer_is_what_the_schema_makes_of_it(graphql, schema, exchanges):
    """Executing a query over its own answer finds a missing field, a null that may not be, and a wrong scalar."""

    def type_of(value, info, abstract):
        kinds = schema.get_possible_types(abstract)
        return value.get("__typename") or next(each.name for each in kinds if value.keys() <= each.fields.keys())

    for call, reply in exchanges:
        if not reply.get("errors"):
            given = {"root_value": reply["data"], "variable_values": call["variables"], "type_resolver": type_of}
            result = graphql.execute_sync(schema, graphql.parse(call["query"]), **given)
            assert (result.errors, result.data) == (None, reply["data"]), call["query"]
