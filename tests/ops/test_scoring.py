"""`superagent score` and its starter set."""

import json
from collections import Counter

import pytest
from click.testing import CliRunner

from policy.intervals import wilson
from superagent.cli.main import cli
from superagent.core.evals.models import Decision
from superagent.core.tickets.models import Day, Ticket
from superagent.demo.configuration import model_table
from superagent.demo.standins.model import Reply, say, tool
from superagent.ops.scoring.starter import starter_set
from tests.support.model_scripts import ACCEPT, IGNORE, assessed, playing
from tests.support.world import configure

CASES = starter_set()


@pytest.fixture
def score(transactional_db, model):
    configure(model_table(model))
    return lambda *options: CliRunner().invoke(cli, ["score", *options], catch_exceptions=False)


def counts(result):
    return {key: (each["hits"], each["total"]) for key, each in json.loads(result.stdout)["figures"].items()}


def test_starter_set_has_both_languages_and_the_hard_negatives_in_each():
    assert len({each.id for each in CASES}) == len({each.case for each in CASES}) == len(CASES) >= 60
    negatives = Counter(
        (each.language, each.topic) for each in CASES if each.task == "assess" and each.expect == "ignore"
    )
    for topic in ("design debate", "quoted instructions", "another project"):
        assert min(negatives["en", topic], negatives["zh", topic]) >= 2


@pytest.mark.slow
def test_model_that_answers_as_labelled_is_right_every_time_and_starts_nothing(score, model):
    def as_labelled(call):
        labelled = CASES[len(model.calls) - 1]
        named = {"duplicate": {"duplicate_of": labelled.ticket}, "attach": {"ticket": labelled.ticket}}
        fields = named.get(labelled.expect, {})
        if labelled.task == "assess":
            evidence = [labelled.case.snapshot.requests[0].text]
            return assessed(intent_evidence=evidence, implementation_requested=labelled.expect != "ignore", **fields)
        return tool("route", action=labelled.expect.replace("duplicate", "accept"), reason="So.", **fields)

    model.script = as_labelled
    result = score("--json")
    assert (result.exit_code, counts(result)["right"]) == (0, (len(CASES), len(CASES))), result.stderr
    assert (Decision.objects.count(), Ticket.objects.count()) == (0, 0)
    assert Day.objects.get().inferred_tokens == json.loads(result.stdout)["tokens"] > 0


def test_figures_match_ones_worked_out_by_hand_and_the_teams_prompt_is_used(score, model):
    configure('prompts.overrides.routing = "Our own words."')
    model.script = playing(route=ACCEPT)
    result = score("--only", "en/route/t")  # one request, two asides, a stop, and one more request
    assert "Routing: right 2/5 40% 12% to 77%" in " ".join(result.stdout.split())
    assert "Routing: unwanted accepts 3/3 100% 44% to 100%" in " ".join(result.stdout.split())
    assert "NO  en/route/thanks: accept, expected ignore" in result.stderr
    assert "Our own words." in model.calls[0].text


@pytest.mark.parametrize(
    ("answer", "got"),
    [
        (say("Yes, accept."), "invalid"),
        (tool("assess", "{not json"), "invalid"),
        (assessed(rules=[{"id": "copy", "matched": True}], intent_evidence=["Procede to payment"]), "invalid"),
        (assessed(duplicate_of="made-up-7"), "invalid"),
        (assessed(intent_evidence=["words that nobody wrote"]), "ignore"),
    ],
)
def test_answer_that_an_eval_would_refuse_is_no_accept(score, model, answer, got):
    model.script = lambda _: answer
    result = score("--json", "--only", "zh/assess/typo")
    shown = json.loads(result.stdout)
    assert ([each["got"] for each in shown["cases"]], result.exit_code) == ([got], 0)
    assert shown["figures"]["assessment_missed"] == {"hits": 1, "total": 1, **vars(wilson(1, 1))}


def test_no_call_is_sent_that_could_pass_the_limit(score, model):
    """A call may cost $0.08, and does cost $0.05."""
    configure("models.default = { input_usd_per_mtok = 0, output_usd_per_mtok = 10 }")
    model.script = lambda _: Reply(tool_calls=IGNORE.tool_calls, output_tokens=5_000)
    result = score("--json", "--max-usd", "0.2")
    assert (result.exit_code, len(model.calls), json.loads(result.stdout)["usd"]) == (1, 3, 0.15)
    assert "could pass the limit of $0.2" in result.stderr


def test_model_of_unknown_price_is_held_to_the_tokens(score, model):
    result = score("--max-tokens", "5000")
    assert (result.exit_code, model.calls, "limit of 5,000 tokens" in result.stderr) == (1, [], True)


def test_failed_calls_are_in_no_figure_and_three_in_a_row_end_the_run(score, model):
    model.fail("POST", "", 401, times=None, message="Bad key")
    result = score("--json")
    assert (result.exit_code, len(model.requests), counts(result)["valid"]) == (1, 3, (0, 0))
    assert "Bad key" in result.stderr


@pytest.mark.parametrize("options", [("--only", "fr/"), ("--max-usd", "nan"), ("--max-usd", "-1")])
def test_bad_option_is_named(score, options):
    result = score(*options)
    assert (result.exit_code, options[0] in result.stderr) == (2, True)


def test_missing_model_is_named(transactional_db):
    assert "set SUPERAGENT_MODEL" in CliRunner().invoke(cli, ["score"]).stderr
