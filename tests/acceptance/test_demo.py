import pytest

from superagent.demo import typo
from superagent.demo.stack import StackError
from tests.scripts import ASK, playing


def with_model(model):
    return {
        "SUPERAGENT_MODEL": "openai:gpt-test",
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "OPENAI_API_KEY": model.api_key,
    }


def test_scripted_demo_says_what_it_is_and_may_go_without_a_sandbox(stack, path_with_broken_bubblewrap):
    shown = stack.run("demo", "--once", PATH=path_with_broken_bubblewrap)
    for words in ["model is scripted", "without a sandbox", '+ echo "Welcome to', "New writes to GitHub: 0"]:
        assert words in shown


def test_real_model_never_runs_without_a_sandbox(stack, model, path_with_broken_bubblewrap):
    model.script = typo.script
    with pytest.raises(StackError, match="needs the sandbox"):
        stack.run("demo", "--once", **with_model(model), PATH=path_with_broken_bubblewrap)
    assert not model.requests


def test_demo_uses_the_given_model_and_fails_if_no_pull_request_comes_of_it(stack, model):
    model.script = playing(ASK)
    with pytest.raises(StackError, match="No pull request was opened"):
        stack.run("demo", "--once", **with_model(model))
    assert len(model.calls) == 2
