import click
import pytest
from django.db import connection

from superagent.cli.commands import doctor
from superagent.demo import project
from superagent.demo.standins.model import say
from superagent.ops.setup.doctor import all_probes
from tests.support.world import configure


def graded(output):
    lines = (line.split(maxsplit=1) for line in output.splitlines())
    return {rest.partition(":")[0]: grade for grade, rest in lines}


def test_working_set_up_passes_and_writes_nothing_to_github(world, settings, capsys):
    settings.PUBLIC_URL = world.url
    doctor.run()
    assert graded(capsys.readouterr().out) == {
        **dict.fromkeys(["sandbox", "disk", "database", "model", "GitHub", "allowed list", "CI", "webhook"], "ok"),
        **dict.fromkeys(["git", "browser", "network"], "ok"),
        **dict.fromkeys(["branch protection", "system", "tests"], "warning"),
    }
    assert world.github.writes == []


@pytest.mark.skipif(connection.vendor != "postgresql", reason="Only PostgreSQL limits its connections.")
def test_few_free_connections_are_a_warning(db, monkeypatch):
    monkeypatch.setattr("superagent.ops.setup.doctor.FEWEST_FREE_CONNECTIONS", 1_000_000)
    [result] = all_probes()["database"]()
    assert result.grade == "warning"
    assert "Raise max_connections" in result.detail


def test_each_failure_has_its_remedy(world, settings, capsys, monkeypatch, path_with_broken_bubblewrap):
    settings.PUBLIC_URL = world.model.url
    world.model.script = lambda call: say("No.")
    monkeypatch.setenv("PATH", path_with_broken_bubblewrap)
    monkeypatch.setattr("executor.environment.toolchains.browser.NAMES", ())
    configure('github.main.token = "a-wrong-token"\nexecution.min_free_mb = 1_000_000_000_000')
    with pytest.raises(click.ClickException, match="failed: 5"):
        doctor.run()
    output = capsys.readouterr().out
    remedies = ["setting up uid map", "lower execution.min_free_mb", "a model that can", "check SUPERAGENT_URL"]
    remedies += ["Install Debian's package chromium"]
    assert [each for each in remedies if each not in output] == []
    assert "a-wrong-token" not in output


@pytest.mark.slow
def test_projects_tests_are_run_and_anything_but_a_pass_is_a_warning_with_a_remedy(world):
    def told(*phrases):
        [result] = all_probes()["tests"]()
        assert [each for each in phrases if each not in result.detail] == [], result.detail
        return result.grade

    assert told("widgets: No tests were found.", "AGENTS.md") == "warning"
    world.repository.commit("main", project.FILES)
    assert told("did not pass", "unittest", "exited with 1", "give sources.widgets") == "warning"
    world.repository.commit("main", {project.GREETING: project.FILES[project.GREETING].replace("Welcom", "Welcome")})
    assert told("ran and passed", "unittest") == "ok"
    configure('sources.widgets.prepare = "false"')
    assert told("could not be set up", "sources.widgets.prepare") == "warning"
    configure('github.main.token = "a-wrong-token"')
    assert told("they were not tried") == "warning"
