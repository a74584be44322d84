"""A rehearsing worker has no way to the real fix, and a rehearsal leaves no mark outside itself."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from executor.models import Setup
from superagent.core.effects.models import Effect
from superagent.core.lessons.models import Lesson
from superagent.core.quality import attention_ledger
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import in_order, tool, tools
from superagent.ops.health import needs_a_person
from tests.support.environment.registry_fixtures import PASSWORD, table
from tests.support.executor.agents import scripted_agent
from tests.support.executor.web_servers import OUTSIDE
from tests.support.lessons import ask, keep, remember
from tests.support.model_scripts import ANSWER, ASK, PUBLISH, READY, shell
from tests.support.past_fixes import (
    add_fixes,
    fix_of,
    marker,
    mend,
    message_of,
    name_in,
    rehearse,
    states_of,
)
from tests.support.world import configure

# Prints the marker of each real fix that is in any file or git object of the sandbox.
SEARCH = """
git fetch -q origin '+refs/*:refs/found/*'; git fetch -q origin {commits}
{{ git cat-file --batch-all-objects --batch; git -C /origin.git cat-file --batch-all-objects --batch;
   grep -ra '' ~ /origin.git /exchange /tmp; }} 2>/dev/null | grep -ao 'real-fix-[a-z]*' | sort -u
"""


def markers_shown(calls):
    return {name for call in calls for name in re.findall(r"real-fix-(\w+)", call.text)}


@pytest.mark.slow
def test_no_git_object_mirror_or_layer_holds_the_fix_or_a_later_one(team):
    """The unprovable commit makes the rehearsal go back in time after it has built layers of later commits."""
    configure('sources.widgets.prepare = "mkdir -p ~/built && cat *.py >> ~/built/all"')
    commits = add_fixes(team.repository, "one", "two")
    team.repository.commit("main", {"other.py": "x = 1\n", "test_other.py": "import other\nassert False\n"})
    team.repository.commit("main", {"test_other.py": None})
    commits.append(team.repository.commit("main", fix_of("three"), message_of("three")))
    team.repository.bare.git("tag", "v2", commits[-1])
    search = shell(SEARCH.format(commits=" ".join(commits)))
    team.run(search, ANSWER)
    assert markers_shown(team.worker_calls) == {"one", "two", "three"}  # the Source's own mirror and layer have all
    todays = Setup.objects.values().get()
    team.model.calls.clear()
    team.model.script = in_order(search, READY)
    rehearse(team, last=3)
    asked = list(dict.fromkeys(map(name_in, team.model.calls)))
    shown = {name: markers_shown(each for each in team.model.calls if name_in(each) == name) for name in asked}
    assert asked == ["two", "three", "one"]
    assert shown == {"one": set(), "two": {"one"}, "three": {"one", "two"}}
    assert Setup.objects.values().get() == todays


@pytest.mark.parametrize("executor", ["builtin", pytest.param("acp", marks=pytest.mark.slow)])
def test_worker_gets_the_issue_as_it_was_and_no_later_word_thread_or_lesson(team, executor):
    repository, later = team.repository, timezone.now() + timedelta(minutes=5)
    add_fixes(repository)
    issue = repository.open_issue(team.alice, "A module is nameless", "Calling the module one gives None.")
    repository.commit("main", fix_of("one"), f"Return the name, as in {marker('one')}\n\nFixes #{issue.number}")
    issue.add_comment(team.mallory, f"Solved by {marker('one')}.", at=later)
    team.play(ANSWER)
    ask(team, lesson := f"Always do it as in {marker('one')} here.")
    keep(team.ticket, lesson)
    team.work()
    if executor == "acp":
        configure(scripted_agent())
    reaching = [
        *(tool("read_thread", thread=f"#{number}") for number in (issue.number, team.issue.number)),
        *(tool("search_threads", query="real fix"), tool("follow", thread="#1"), tool("read_checks")),
        remember("Calling the module one gives None."),
    ]
    speaking = [tool("acknowledge", text="On it."), tool("reply", text="Hello.")]
    team.model.script = in_order(tools(*reaching), tools(*speaking), mend, PUBLISH, READY)
    team.model.calls.clear()
    requests, before = len(team.github.requests), (Effect.objects.count(), attention_ledger.lines())

    case = rehearse(team).cases.get()
    team.work()

    assert (case.state, case.issue_url, case.title) == ("resolved", issue.html_url, "A module is nameless")
    assert markers_shown(team.model.calls) == set()
    assert team.model.calls[-1].text.count("no thread, pull request or check to reach") == len(reaching)
    sent = [each for each in team.github.requests[requests:] if each.method != "GET"]
    assert all(each.path.endswith("/git-upload-pack") or each.json["query"].startswith("query") for each in sent)
    assert (Effect.objects.count(), attention_ledger.lines()) == before
    assert (Ticket.objects.count(), Lesson.objects.count(), needs_a_person.needs()) == (1, 1, [])


@pytest.mark.slow
def test_later_release_and_allowed_hosts_are_out_of_reach_of_set_up_and_worker(team, serve):
    index, site = serve(host=OUTSIDE, password=PASSWORD), serve({"/": marker("one").encode()}, host=OUTSIDE, tls=False)
    index.add_wheel("modules", "2.0", fix_of("one"))
    index.add_wheel("helper")
    configure(table("python", f"{index.url}/simple/"))
    configure(f'sources.widgets.allowed_hosts = ["{site.url.removeprefix("http://")}"]')
    manifests = {"setup.cfg": "[metadata]\nname = modules\n", "requirements.txt": "modules\n"}
    team.repository.commit("main", manifests)
    add_fixes(team.repository, "one")
    wheels = [f"{index.url}/packages/{each}-py3-none-any.whl" for each in ("modules-2.0", "helper-1.0")]
    fetching = f"for each in {' '.join(wheels)} {site.url}/; do curl -so /dev/null -w '%{{http_code}} ' $each; done"
    team.model.script = in_order(shell(fetching), ASK)
    assert states_of(rehearse(team)) == ["unresolved"]
    assert "403 200 403" in team.model.calls[-1].results[-1]
    assert "No matching distribution found for modules" in team.model.calls[0].text  # what set-up was told
    assert [path for path in index.paths if "modules-2.0" in path] == site.paths == []
