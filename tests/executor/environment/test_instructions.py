"""What a commit's files tell an agent."""

import subprocess

import pytest

from executor.environment.instructions import Instructions
from executor.environment.instructions.directory_notes import DirectoryNotes, as_many_as_fit
from executor.git.tree import Tree
from executor.sandbox.bubblewrap import INSIDE
from superagent.demo.standins.github.git.bare import BareRepository
from tests.support.environment.links_and_submodules import Link, commit
from tests.support.world import configure

pytestmark = pytest.mark.django_db


@pytest.fixture
def having(tmp_path):
    bare = BareRepository(tmp_path / "repository.git", "main")
    return lambda files: Instructions(Tree(bare.path, commit(bare, files)))


def skill(name, description="Does it.", body="The steps."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def test_repository_without_such_files_adds_nothing(having):
    assert having({"README.md": "Widgets"}).for_prompt() == ""


def test_first_file_with_any_text_counts(having):
    files = {"AGENTS.md": "One.", "CLAUDE.md": "Two.", ".github/copilot-instructions.md": "Three."}
    assert having(files).for_prompt().endswith("allows.\n\nOne.")
    assert having({"AGENTS.md": " \n"}).for_prompt().endswith("allows.\n\nTwo.")
    assert having({"CLAUDE.md": Link("missing.md")}).for_prompt().endswith("allows.\n\nThree.")


def test_link_is_followed_and_its_includes_are_relative_to_its_target(having):
    files = {"AGENTS.md": Link("notes/agents.md"), "notes": Link("docs"), "docs/agents.md": "See @style.md"}
    assert having(files | {"docs/style.md": "Tabs."}).for_prompt().endswith("### Included: docs/style.md\n\nTabs.")


@pytest.mark.parametrize(
    "text",
    ["@a.md", "See @./a.md, then go.", "- style (@a.md)", "**@a.md**", "@a.md#tabs", "<rules>\n@a.md\n</rules>"],
)
def test_reference_includes_a_file(having, text):
    assert "Tabs." in having({"CLAUDE.md": text, "a.md": "Tabs."}).for_prompt()


@pytest.mark.parametrize("name", ["my notes.md", "my_own_notes.md", "说明.md"])
def test_included_file_may_have_any_name(having, name):
    assert "Tabs." in having({"CLAUDE.md": "@" + name.replace(" ", "\\ "), name: "Tabs."}).for_prompt()


@pytest.mark.parametrize(
    "text",
    ["`@a.md`", "```\n@a.md\n```", "Code:\n\n    @a.md", "<!-- @a.md -->", "me@a.md", "@/a.md", "@~/a.md", "@../a.md"],
)
def test_code_and_paths_outside_the_tree_include_nothing(having, text):
    assert "Tabs." not in having({"CLAUDE.md": text, "a.md": "Tabs."}).for_prompt()


def test_link_out_of_the_tree_or_in_a_circle_leads_nowhere(having, tmp_path):
    (outside := tmp_path / "outside").write_text("Outside.")
    links = {"AGENTS.md": Link(str(outside)), "up": Link("../outside"), "a": Link("b"), "b": Link("a")}
    assert having(links | {"CLAUDE.md": "@up @a @logo.png", "logo.png": "\0"}).for_prompt().endswith("@logo.png")


def test_includes_end_at_a_cycle_and_after_five_steps(having):
    chain = {f"{number}.md": f"Step {number}. @{number + 1}.md @AGENTS.md @1.md" for number in range(1, 9)}
    prompt = having(chain | {"AGENTS.md": "Start. @1.md"}).for_prompt()
    assert [prompt.count(words) for words in ("Start.", "Step 1.", "Step 5.", "Step 6.")] == [1, 1, 1, 0]


def test_long_files_are_cut_and_includes_without_room_are_named(having):
    files = {f"{name}.md": name * 20_000 for name in "abc"} | {"AGENTS.md": f"@a.md @b.md @c.md {'x' * 90_000}"}
    prompt = having(files).for_prompt()
    assert len(prompt) < 61_000
    assert "a" * 20_000 in prompt
    assert prompt.endswith("b.md, c.md")


def test_known_secret_is_redacted_everywhere(having, settings):
    secret = settings.SECRET_KEY
    names = ("AGENTS.md", "a.md", "web/AGENTS.md", "pull_request_template.md", ".agents/skills/x/SKILL.md")
    instructions = having(dict.fromkeys(names, f"{secret} @a.md"))
    texts = [instructions.for_prompt(), instructions.skills["x"].text, *instructions.for_paths(["web"])]
    assert [text.count("[redacted]") for text in texts] == [4, 1, 1]


def test_prompt_stays_the_same_when_other_files_change(having):
    before = having({"AGENTS.md": "One.", ".claude/skills/a/SKILL.md": skill("a"), "CONTRIBUTING.md": "Be kind."})
    assert having({"main.py": "", ".claude/skills/a/run.sh": ""}).for_prompt() == before.for_prompt()


def test_calls_of_git_do_not_grow_with_the_number_of_skills(having, monkeypatch):
    files = {f".agents/skills/s{number}/SKILL.md": skill(f"s{number}", "Words. " * 200) for number in range(300)}
    links = {f".claude/skills/s{number}": Link(f"../../.agents/skills/s{number}") for number in range(300)}
    instructions = having(files | links | {"AGENTS.md": "@a.md", "a.md": "A.", "pull_request_template.md": "Why"})
    calls, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *given, **options: calls.append(given) or run(*given, **options))
    assert len(instructions.for_prompt()) < 25_000
    assert len(calls) < 12


def test_skills_are_listed_from_both_places_by_their_front_matter(having):
    instructions = having(
        {
            ".agents/skills/one/SKILL.md": skill("release", ">\n  Cuts a\n  release.", "Tag it."),
            ".agents/skills/one/scripts/tag.sh": "",
            ".claude/skills/release/SKILL.md": skill("release", "The other one."),
            ".claude/skills/colon/SKILL.md": skill("colon", "Use when: it breaks").replace("\n", "\r\n"),
            ".claude/skills/bare/SKILL.md": "# Writes docs\n\nPlainly.",
            ".claude/skills/deploy/SKILL.md": skill("deploy", "Ships.\ndisable-model-invocation: true"),
            ".claude/skills/empty/SKILL.md": "",
            ".claude/skills/README.md": "No skill.",
        }
    )
    listed = "- `bare`: Writes docs\n- `colon`: Use when: it breaks\n- `release`: Cuts a release."
    assert instructions.for_prompt().endswith(f"\n\n{listed}")
    text = instructions.skills["release"].text
    assert all(words in text for words in ("`.agents/skills/one/`", "scripts/tag.sh", "Tag it."))


def test_skill_with_the_name_of_a_teams_is_not_listed(having):
    configure('prompts.skills.release = { description = "Ours.", text = "Ask first." }')
    assert having({".agents/skills/release/SKILL.md": skill("release")}).for_prompt() == ""


@pytest.mark.parametrize(
    "path",
    [
        ".github/PULL_REQUEST_TEMPLATE.md",
        "Pull_Request_Template.txt",
        "Docs/pull_request_template.md",
        ".github/PULL_REQUEST_TEMPLATE",
        ".github/PULL_REQUEST_TEMPLATE/bug.md",
    ],
)
def test_pull_request_template_is_found_in_githubs_places(having, path):
    prompt = having({path: "## Why\n", "src/pull_request_template.md": "Not this."}).for_prompt()
    assert all(words in prompt for words in ("`publish`", path, "\n## Why\n"))
    assert "Not this." not in prompt


def test_several_templates_are_offered_only_without_a_default_one(having):
    several = {f".github/PULL_REQUEST_TEMPLATE/{name}.md": f"A {name}." for name in ("bug", "feature")}
    assert all(words in having(several).for_prompt() for words in ("A bug.", "A feature."))
    assert "A bug." not in having({"docs/pull_request_template.md": "Why"}).for_prompt()


def test_contributors_guide_is_named_but_not_shown(having):
    prompt = having({"docs/Contributing.rst": "Be kind."}).for_prompt()
    assert ("`docs/Contributing.rst`" in prompt, "Be kind." in prompt) == (True, False)


NESTED = {
    "AGENTS.md": "Root. @shared/AGENTS.md",
    "shared/AGENTS.md": "Shared.",
    "web/AGENTS.md": "@../AGENTS.md Web.",
    "web/my app/CLAUDE.md": "App.",
    "webs/AGENTS.md": "Webs.",
    "site": Link("web"),
}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"path": "web/my app/new/file.js"}, ["Web.", "App."]),
        ({"file_path": "/home/agent/repo/web/a.js"}, ["Web."]),
        ({"path": "~/repo/webs/../web"}, ["Web."]),
        ({"path": "site/a.js"}, ["Web."]),
        ({"command": "ls web"}, ["Web."]),
        ({"command": "pytest ./web/test_a.py::test_b -q"}, ["Web."]),
        ({"command": "make --directory=webs;cat web/*.js"}, ["Web.", "Webs."]),
        ({"command": "cd web && cat 'my app'/a.js"}, ["Web.", "App."]),
        ({"command": r"cat $HOME/repo/web/my\ app/a.js"}, ["Web.", "App."]),
        ({"command": "python -c \"open('web/a.js')\" # it's unbalanced"}, ["Web."]),
        ({"command": ["bash", "-lc", "ls 'my app'"], "workdir": "web"}, ["Web.", "App."]),
        ("*** Begin Patch\n*** Update File: web/a.js\n", ["Web."]),
        ({"command": "git commit -m 'Mend the web'; ls . /tmp/web ../web shared"}, []),
        ({"path": "a.js", "content": "web/a.js"}, []),
        ('{"path": ', []),
        (None, []),
    ],
)
def test_call_brings_up_the_directories_in_which_it_works(having, arguments, expected):
    messages = DirectoryNotes(having(NESTED), INSIDE).for_call(arguments)
    assert [message.split()[-1] for message in messages] == expected


def test_one_step_gets_a_bounded_amount_of_new_notes():
    notes = [letter * 40_000 for letter in "abcd"]
    assert as_many_as_fit([*notes, notes[1], "short"], known={notes[0]}) == [notes[1], notes[2], "short"]
